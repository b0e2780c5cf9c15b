import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from benchmarks.support.universities import PERCENT
from engine.associations.apriori import frequent_sets
from tests.engine.associations.samples import Cohort, crosstab, grades_of, trained


def failing(found):
    return next(r for r in found.rules if r.antecedent == (("CALC", "E"),) and r.band == "E")


def test_apriori_counts_sets_down_to_the_threshold_itself():
    baskets = np.array([[1, 1, 0], [1, 1, 1], [1, 0, 1], [1, 1, 0], [0, 0, 0]], dtype=bool)
    assert frequent_sets(baskets, 3, longest=2) == {(0,): 4, (1,): 3, (0, 1): 3}
    assert frequent_sets(baskets, 5, longest=2) == frequent_sets(baskets, 6, longest=2) == {}


def test_importing_apriori_leaves_deprecation_warnings_off():
    code = (
        "import warnings, engine.associations.apriori\n"
        "assert not [f for f in warnings.filters if f[:3] == ('always', None, DeprecationWarning)]"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_rule_is_measured_against_everyone_who_took_the_course():
    # The last 100 took only STAT: 72 of 400 failed it, which is 18%.
    cells = {(40, 40): 31, (40, 75): 17, (75, 40): 21, (75, 75): 231}
    rule = failing(trained(crosstab(cells | {(np.nan, 40): 20, (np.nan, 75): 80})))
    assert (rule.course_id, rule.students, rule.hits, rule.showable) == ("STAT", 48, 31, True)
    assert (rule.support, rule.confidence) == pytest.approx((31 / 400, 31 / 48))
    assert rule.confidence / rule.lift == pytest.approx(0.18)


def test_only_rules_about_failing_count_at_low_confidence():
    cells = {(40, 40): 30, (40, 75): 70, (95, 95): 30, (95, 75): 70, (75, 75): 700}
    rules = trained(crosstab(cells | {(75, 40): 20, (75, 95): 20})).rules
    assert {(r.antecedent[0][1], r.band) for r in rules} == {("E", "E"), ("C", "C")}


def test_a_lift_that_chance_could_give_is_no_rule():
    assert not trained(crosstab({(40, 40): 10, (40, 75): 10, (75, 40): 10, (75, 75): 32})).rules


def test_support_is_a_count_of_students():
    grades = crosstab({(40, 40): 9, (40, 75): 3, (75, 40): 3, (75, 75): 200})
    assert not [r for r in trained(grades).rules if r.band == "E"]
    assert failing(trained(grades, rule_students=9)).hits == 9


def test_a_fail_without_a_mark_is_a_fail():
    grades = crosstab({(40, 40): 30, (40, 75): 20, (75, 40): 20, (75, 75): 200})
    absent = grades["grade"] == 40
    grades = grades.assign(
        grade=grades["grade"].mask(absent), outcome=np.where(absent, "failed", "")
    )
    assert failing(trained(grades)).hits == 30


@pytest.mark.parametrize(
    "small", [{(40, 75): 9}, {(40, 75): 0}, {(75, 40): 9}, {(75, 75): 9, (40, 40): 300}]
)
def test_a_rule_is_hidden_when_subtraction_leaves_under_ten(small):
    cells = {(40, 40): 40, (40, 75): 10, (75, 40): 10, (75, 75): 200}
    assert failing(trained(crosstab(cells))).showable
    assert not any(r.showable for r in trained(crosstab(cells | small)).rules)


def test_two_rules_are_not_shown_together_when_they_leave_under_ten():
    # 100 failed CALC; 35 then failed and 62 got a D, so 3 did better.
    cells = {(40, 40): 35, (40, 65): 62, (40, 85): 3, (85, 40): 20, (85, 65): 200, (85, 75): 200}
    rules = [r for r in trained(crosstab(cells)).rules if r.antecedent == (("CALC", "E"),)]
    assert [(r.band, r.showable) for r in rules] == [("E", True), ("D", False)]


def test_a_second_condition_is_kept_only_when_it_adds_something():
    rng = np.random.default_rng(0)
    a, b, idle = rng.random((3, 2000)) < 0.3
    fails = rng.random(2000) < 0.05 + 0.25 * a + 0.25 * b
    courses = {"A": (0, a), "B": (0, b), "IDLE": (0, idle | a), "T": (1, fails)}
    found = trained(grades_of({c: (t, np.where(x, 40, 75)) for c, (t, x) in courses.items()}))
    doubles = [r.antecedent for r in found.rules if r.band == "E" and len(r.antecedent) == 2]
    assert (("A", "E"), ("B", "E")) in doubles
    assert (("A", "E"), ("IDLE", "E")) not in doubles


def test_every_rule_recounts_from_each_students_own_order():
    cohort = Cohort(800, fillers=0)
    for course in "ABCD":
        cohort.add(course, cohort.rng.integers(4, size=cohort.size), level=68)
    grades = cohort.grades.assign(band=lambda rows: rows["grade"].map(PERCENT.band))
    band, term = (
        grades.pivot(index="student_id", columns="course_id", values=v) for v in ("band", "term")
    )
    rules = trained(cohort.grades).rules
    assert len(rules) >= 10
    for rule in rules:
        met = [(band[c] == b) & (term[c] < term[rule.course_id]) for c, b in rule.antecedent]
        met, got = pd.concat(met, axis=1).all(axis=1), band[rule.course_id] == rule.band
        assert (rule.students, rule.hits) == (met.sum(), (met & got).sum())
        assert rule.lift == pytest.approx(got[met].mean() / got.mean())
        assert rule.lift > 1
