import numpy as np
import pandas as pd
import pytest

from benchmarks.support.universities import university_from
from engine.academic.standing import standing_to_date
from tests.engine.academic.tables import sitting, table, together


def random_transcripts():
    rng = np.random.default_rng(0)
    size = 400
    rows = pd.DataFrame(
        {
            "student_id": rng.choice(list("abcdefghijkl"), size),
            "term": rng.choice(["2024-1", "2024-2", "2025-1", "2025-2"], size),
            "course_id": rng.choice(["A", "B", "C", "D", "E", "CHOIR"], size),
            "attempt": rng.choice([1, 1, 2], size),
            "grade": rng.permutation(size) / 4,
            "credits": rng.integers(1, 6, size),
            "cohort": "2024",
        }
    ).drop_duplicates(["student_id", "term", "course_id", "attempt"])
    return rows.assign(category=np.where(rows.course_id < "D", "core", "elective"))


def counting(rows, retake):
    """The retake rule, one course at a time."""
    chosen = []
    for course in sorted({row.course_id for row in rows}):
        tries = sorted(
            (r for r in rows if r.course_id == course), key=lambda r: (r.term, r.attempt)
        )
        one = {"first": tries[0], "latest": tries[-1], "best": max(tries, key=lambda r: r.grade)}
        chosen += tries if course == "CHOIR" or retake == "all" else [one[retake]]
    return chosen


def mean(rows):
    return sum(r.grade * r.credits for r in rows) / sum(r.credits for r in rows) if rows else np.nan


@pytest.mark.parametrize("retake", ["best", "latest", "first", "all"])
def test_standing_agrees_with_a_plain_calculation(retake):
    grades = random_transcripts()
    choir = table("course_id,repeatable\nCHOIR,yes")
    university = university_from(grades, courses=choir, retake=retake)
    everything = list(grades.itertuples())
    assert len(university.standing) == len(grades.groupby(["student_id", "term"]))
    for row in university.standing.itertuples():
        own = [r for r in everything if r.student_id == row.student_id and r.term <= row.term]
        counts = counting(own, retake)
        passes = counting([r for r in own if r.grade >= 60], retake.replace("all", "best"))
        expected = (
            mean([r for r in own if r.term == row.term]),
            mean(counts),
            mean([r for r in counts if r.category == "core"]),
            sum(r.credits for r in passes),
        )
        found = (row.term_average, row.average, row.core_average, row.credits_earned)
        assert found == pytest.approx(expected, nan_ok=True)
    today = university.attempts.query("counted and student_id == 'a'")
    theirs = counting([r for r in everything if r.student_id == "a"], retake)
    assert sorted(today.grade) == sorted(r.grade for r in theirs)


def ranks(university, term, column="percentile"):
    rows = university.standing[university.standing.term == term]
    return rows.set_index("student_id")[column].to_dict()


def test_a_leaver_is_ranked_only_while_enrolled():
    grades = together(sitting("2025-1", 4, grade=[60, 70, 80, 90]), sitting("2025-2", 2, "D"))
    university = university_from(grades)
    assert ranks(university, "2025-1") == {"s0": 12.5, "s1": 37.5, "s2": 62.5, "s3": 87.5}
    assert ranks(university, "2025-2") == {"s0": 25, "s1": 75}


def test_a_summer_student_is_ranked_among_those_on_holiday_too():
    year = [
        sitting(term, 10, term, np.arange(60, 70), category="core") for term in ("2025-1", "2025-2")
    ]
    university = university_from(together(*year, sitting("2025-3", 1, category="free")))
    assert ranks(university, "2025-3") == {"s0": 5}


def test_averages_that_differ_only_by_rounding_error_are_level():
    marks = {"A": [60.1, 60.3], "B": [60.2, 60.2], "C": [60.3, 60.1]}
    grades = together(*(sitting("2025-1", 2, c, g, credits=0.1) for c, g in marks.items()))
    assert set(university_from(grades).standing.percentile) == {50}


def test_rank_is_within_the_class_and_a_class_name_can_recur_in_other_cohorts():
    columns = {"class": list("AABBAA"), "cohort": ["2024"] * 4 + ["2025"] * 2}
    university = university_from(sitting("2025-1", 6, grade=np.arange(60, 66), **columns))
    assert list(ranks(university, "2025-1").values()) == [25, 75] * 3
    assert ranks(university, "2025-1", "cohort_percentile")["s1"] == 37.5


def test_after_a_change_of_major_the_new_programme_s_core_counts():
    grades = table("""
        student_id,term,course_id,grade,program
        a,2025-1,LAW1,60,LAW
        a,2025-1,CS1,90,LAW
        a,2025-2,CS2,80,CS
        b,2025-1,CS1,70,CS
        b,2025-2,CS2,70,CS
    """)
    courses = table("course_id,program,category\nLAW1,LAW,core\nCS1,CS,core\nCS2,CS,core")
    standing = university_from(grades, courses=courses).standing.query("student_id == 'a'")
    assert standing[["program", "core_average", "percentile"]].to_numpy().tolist() == [
        ["LAW", 60, 50],
        ["CS", 85, 75],
    ]


def test_an_open_term_s_results_give_an_average_but_no_rank():
    grades = together(sitting("2025-1", 2, "A", [60, 70]), sitting("2025-2", 2, "B", [100, None]))
    latest = standing_to_date(university_from(grades)).query("term == '2025-2'")
    assert latest.average.tolist() == [80]
    assert latest.percentile.isna().all()


def test_a_course_without_credits_weighs_what_most_do_and_earns_none():
    grades = table("student_id,term,course_id,grade,credits\na,2025-1,A,70,4\na,2025-1,B,90,")
    (row,) = university_from(grades).standing.itertuples()
    assert (row.average, row.credits_earned) == (80, 4)
