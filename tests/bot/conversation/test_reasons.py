import pytest

from bot.access.teacher import _without_other_marks
from bot.conversation.advising import rank_change, rank_trend
from bot.conversation.reasons import general_reasons
from bot.conversation.text.formatting import risk
from bot.published.documents import StudentRecord, TermStanding
from engine.forecast.results import Forecast, Reason, strongest
from engine.scale import Scale
from storage.importing.options import Grading


def forecast(risk, *reasons):
    return Forecast("C", "2026-1", 55, 45, 65, risk, False, reasons, "MATH101")


def test_a_teacher_reads_what_sets_a_student_apart_from_the_class():
    reasons = (
        Reason("course_difficulty", -9),
        Reason("related_course", -4, "MATH101", 41, 70),
        Reason("load", -2, value=30, reference=20),
    )
    seen = _without_other_marks(forecast(0.7, *reasons))
    assert "MATH101" not in repr(seen) and "41" not in repr(seen)
    assert general_reasons(seen) == (
        "weak in the courses that lead to this one; a heavier load than classmates"
    )


def test_no_weakness_is_named_for_a_student_who_is_safe():
    reasons = Reason("overall_record", 9), Reason("related_course", -1, "MATH101", 68, 70)
    assert general_reasons(forecast(0.01, *reasons)) == "good results so far"
    assert general_reasons(forecast(0.01, reasons[1])) is None


def test_earlier_courses_are_judged_on_balance():
    reasons = Reason("related_course", 5, "A", 90, 70), Reason("related_course", -1, "B", 68, 70)
    assert general_reasons(forecast(0.4, Reason("course_difficulty", -20), *reasons)) == (
        "a demanding course"
    )


@pytest.mark.parametrize(
    ("reason", "standing", "told"),
    [
        (Reason("load", -3, value=10, reference=20), -5, False),
        (Reason("load", 3, value=30, reference=20), 5, False),
        (Reason("load", -3, value=30, reference=20), 5, True),
        (Reason("overall_record", -3), 5, False),
        (Reason("overall_record", -3), -5, True),
    ],
)
def test_only_a_reason_that_is_true_as_told_is_kept(reason, standing, told):
    assert strongest([reason], standing, Scale(0, 100, 60)) == (reason,) * told


@pytest.mark.parametrize(
    ("share", "threshold", "shown"),
    [(0.3476, 0.35, "34%"), (0.35, 0.35, "35%"), (0.3476, 0.5, "35%"), (0.334, 0.333, "34%")],
)
def test_a_risk_is_never_rounded_across_the_threshold(share, threshold, shown):
    assert risk(share, threshold) == shown


def test_a_change_of_rank_is_the_difference_of_the_ranks_shown():
    terms = [
        TermStanding(t, "P", 70, 70, 70, 9, pr, "class") for t, pr in (("1", 55.4), ("2", 60.6))
    ]
    record = StudentRecord("S", "", "P", "", True, (), tuple(terms), ())
    assert (rank_change(record), rank_trend(record)) == ((6, "1"), {"1": 55, "2": 61})


def test_only_a_lettered_scale_names_results_by_their_letters():
    letters = Grading(scale="us-letter").letters
    assert [letters[mark] for mark in (4, 0.7, 0)] == ["A", "D-", "F"]
    assert Grading(scale="taiwan-letter").letters[0] == "F"
    assert Grading().letters == Grading(scale="us-letter", max=5).letters == {}
