import json
import warnings
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from benchmarks.support.universities import university_from
from bot.demo.design import STUDY
from bot.demo.university import generate
from engine.associations.results import Associations
from engine.associations.train import train_associations
from tests.engine.associations.samples import Cohort, crosstab, linked, term, trained


@pytest.mark.slow
def test_the_synthetic_universitys_planted_links_are_found():
    made = generate(STUDY, programs=1)
    related = made.truth.related.query("relation == 'link'")
    planted = set(zip(related["earlier"], related["later"], strict=True))
    found = linked(trained(made.grades[made.grades["grade"] != "W"], made.courses))
    assert len(found & planted) >= 0.9 * len(planted)
    assert len(found - planted) <= 0.15 * len(found)


def test_programmes_are_kept_apart():
    cohort = Cohort(300)
    cohort.add("B", 1, cohort.add("A", 0))
    other = Cohort(300, seed=1)
    other.add("A", 0)
    other.add("B", 1)
    second = other.grades.assign(program="Y", student_id=lambda rows: "y" + rows["student_id"])
    found = train_associations(
        university_from(pd.concat([cohort.grades.assign(program="X"), second]))
    )
    assert {program: linked(each) for program, each in found.items()} == {
        "X": {("A", "B")},
        "Y": set(),
    }


def test_the_order_of_rows_changes_nothing():
    grades = Cohort(80).grades
    assert trained(grades) == trained(grades.sample(frac=1, random_state=0))


def test_a_bottleneck_is_hard_and_leads_somewhere():
    cohort = Cohort()
    cohort.add("AFTER_HARD", 1, cohort.add("HARD", 0, level=64), level=80)
    cohort.add("AFTER_EASY", 1, cohort.add("EASY", 0, level=78), level=80)
    cohort.add("DEAD_END", 2, level=64)
    (found,) = trained(cohort.grades).bottlenecks
    assert (found.course_id, found.leads_to) == ("HARD", ("AFTER_HARD",))
    assert found.fail_rate == (cohort.courses["HARD"][1] < 60).mean()


@pytest.mark.parametrize(("failed", "passed", "shown"), [(10, 10, 1), (9, 11, 0), (11, 9, 0)])
def test_a_fail_rate_needs_ten_on_each_side(failed, passed, shown):
    courses = pd.DataFrame({"course_id": ["STAT"], "prerequisites": ["CALC"]})
    found = trained(crosstab({(40, 75): failed, (75, 75): passed}), courses)
    assert len(found.bottlenecks) == shown


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(
    students=st.sampled_from([1, 2, 3, 12, 45]),
    courses=st.integers(1, 7),
    terms=st.integers(1, 3),
    marks=st.sampled_from([(70,), (0,), (0, 100), (30, 65, 77.7, 95), (np.nan,), (np.nan, 50, 90)]),
    alike=st.booleans(),
)
@pytest.mark.slow
def test_odd_records_give_valid_json_and_no_warning(students, courses, terms, marks, alike):
    rng = np.random.default_rng(0)
    grade = np.broadcast_to(
        rng.choice(marks, (students, 1 if alike else courses)), (students, courses)
    )
    rows = [
        (
            f"s{s}",
            term(rng.integers(terms)),
            f"c{c}",
            grade[s, c],
            "passed" if np.isnan(grade[s, c]) else "",
        )
        for s in range(students)
        for c in range(courses)
    ]
    columns = ["student_id", "term", "course_id", "grade", "outcome"]
    university = university_from(pd.DataFrame(rows, columns=columns))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        found = train_associations(university, rule_students=2)
    assert len(found) == (not np.isnan(grade).all())
    for each in found.values():
        text = json.dumps(asdict(each), allow_nan=False)
        assert TypeAdapter(Associations).validate_json(text) == each
