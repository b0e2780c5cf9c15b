import pytest

from bot.access.teacher import _without_other_marks
from bot.conversation.reasons import general_reasons
from engine.forecast.results import Forecast, Reason
from storage.exports.options import Grading


@pytest.mark.parametrize(("credits", "word"), [(30, "heavier"), (10, "lighter")])
def test_a_teacher_reads_what_sets_a_student_apart_from_the_class(credits, word):
    reasons = (
        Reason("course_difficulty", -9),
        Reason("related_course", -4, "MATH101", 41, 70),
        Reason("load", -2, value=credits, reference=20),
    )
    seen = _without_other_marks(Forecast("C", "2026-1", 55, 45, 65, 0.7, False, reasons, "MATH101"))
    assert "MATH101" not in repr(seen) and "41" not in repr(seen)
    assert general_reasons(seen) == (
        f"weak in the courses that lead to this one; a {word} load than classmates"
    )


def test_only_a_lettered_scale_names_results_by_their_letters():
    letters = Grading(scale="us-letter").letters
    assert [letters[mark] for mark in (4, 0.7, 0)] == ["A", "D-", "F"]
    assert Grading(scale="taiwan-letter").letters[0] == "F"
    assert Grading().letters == Grading(scale="us-letter", max=5).letters == {}
