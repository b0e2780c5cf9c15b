import pytest

from benchmarks.support.universities import university_from
from tests.engine.academic.tables import sitting, together

PAST = together(sitting("2025-1", 40, "A"), sitting("2025-2", 40, "B"))


def after_two_closed_terms(*frames, **rules):
    return university_from(together(PAST, *frames), **rules)


def partly_posted(term, posted, blank, course_id="C"):
    return together(sitting(term, posted, course_id), sitting(term, blank, course_id, None, posted))


def terms_of(university):
    return university.current_term, university.coming_term


def outcomes(university, course_id):
    return set(university.attempts.outcome[university.attempts.course_id == course_id])


def test_a_wholly_blank_last_term_is_the_current_one():
    university = after_two_closed_terms(sitting("2026-1", 40, grade=None))
    assert terms_of(university) == ("2026-1", "2026-2")
    assert outcomes(university, "C") == {"in_progress"}


def test_with_no_open_term_the_coming_one_follows_the_last_closed():
    assert terms_of(after_two_closed_terms()) == (None, "2026-1")


@pytest.mark.parametrize(("blank", "current"), [(2, None), (3, "2026-1")])
def test_a_term_closes_at_95_percent_and_its_last_results_stay_due(blank, current):
    university = after_two_closed_terms(partly_posted("2026-1", 40 - blank, blank))
    assert university.current_term == current
    assert outcomes(university, "C") == {"passed", "in_progress"}


@pytest.mark.parametrize(
    ("later", "outcome"),
    [
        (sitting("2026-2", 40, "D", None), "in_progress"),
        (sitting("2026-2", 40, "D"), "no_result"),
        (sitting("2026-2", 40, "C", None), "no_result"),
    ],
)
def test_a_result_is_due_until_the_next_term_closes_or_the_course_is_taken_again(later, outcome):
    attempts = after_two_closed_terms(partly_posted("2026-1", 39, 1), later).attempts
    assert set(attempts.outcome[attempts.term == "2026-1"]) == {"passed", outcome}


def test_the_earliest_of_several_open_terms_is_current():
    later = sitting("2026-2", 40, "D", None)
    university = after_two_closed_terms(partly_posted("2026-1", 20, 20), later)
    assert terms_of(university) == ("2026-1", "2026-2")
    assert set(university.standing.term) == {"2025-1", "2025-2"}


@pytest.mark.parametrize("early", [{"grade": None}, {"grade": None, "outcome": "withdrawn"}, {}])
def test_a_few_early_rows_do_not_move_the_current_term(early):
    ahead = sitting("2026-2", 2, "D", **early)
    university = after_two_closed_terms(sitting("2026-1", 40, grade=None), ahead)
    assert terms_of(university) == ("2026-1", "2026-2")


def test_grades_that_never_came_do_not_hold_an_old_term_open():
    university = after_two_closed_terms(partly_posted("2024-2", 30, 10))
    assert university.current_term is None
    assert outcomes(university, "C") == {"passed", "no_result"}


def test_a_term_of_placeholder_marks_is_open():
    university = after_two_closed_terms(sitting("2026-1", 40, grade=None, outcome="no_result"))
    assert university.current_term == "2026-1"
    assert outcomes(university, "C") == {"in_progress"}


def test_a_year_long_course_stays_open_until_its_end_term():
    thesis = sitting("2025-2", 10, "THESIS", None, end_term="2026-1")
    university = after_two_closed_terms(thesis)
    assert university.current_term == "2026-1"
    assert outcomes(university, "THESIS") == {"in_progress"}
    assert "2025-2" in set(university.standing.term)


def test_the_coming_term_skips_a_season_in_which_few_enrol():
    university = after_two_closed_terms(
        sitting("2025-3", 4, "S"), sitting("2026-1", 40), sitting("2026-2", 40, "D", None)
    )
    assert terms_of(university) == ("2026-2", "2027-1")


def test_three_full_terms_a_year_are_all_regular():
    university = after_two_closed_terms(
        sitting("2025-3", 38, "S"), sitting("2026-1", 40), sitting("2026-2", 40, "D", None)
    )
    assert university.coming_term == "2026-3"


def test_the_operator_closes_a_term_by_naming_a_later_one():
    university = after_two_closed_terms(
        partly_posted("2026-1", 20, 20), current_term="2026-2", coming_term="2027-2"
    )
    assert terms_of(university) == ("2026-2", "2027-2")
    assert university.attempts.closed.all()
