import numpy as np
import pandas as pd
import pytest

from engine.associations import links
from engine.associations.significance import discoveries, shrink
from tests.engine.associations.samples import Cohort, grades_of, link, linked, trained


def test_a_pair_counts_only_those_who_took_the_first_in_an_earlier_term():
    # Deviations -20, -10, 0, 10, 20 and -10, -20, 10, 0, 20: 800 / sqrt(1000 * 1000).
    found = trained(
        grades_of(
            {
                "A": ([0, 0, 0, 0, 0, 1, 2], [50, 60, 70, 80, 90, 100, 0]),
                "B": (1, [60, 50, 80, 70, 90, 0, 100]),
            }
        )
    )
    (only,) = found.links
    assert (only.earlier, only.later, only.students) == ("A", "B", 5)
    assert only.correlation == pytest.approx(0.8)
    assert (only.adjusted, only.verdict) == (None, "no_evidence")


def test_retakes_resits_and_open_terms_change_nothing():
    first = grades_of({"A": (0, [50, 60, 70, 80, 90]), "B": (2, [60, 50, 80, 70, 90])})
    more = pd.DataFrame(
        [
            ("s0", "2020-1", "A", 99, 2),
            ("s0", "2020-2", "A", 98, 1),
            ("s5", "2020-1", "A", 10, 1),
            ("s5", "2021-2", "B", 95, 1),
            ("s1", "2021-2", "C", None, 1),
        ],
        columns=[*first.columns, "attempt"],
    )
    assert trained(pd.concat([more, first])).links == trained(first).links


def test_ability_measured_by_few_courses_leaves_no_false_link():
    # Given the mean of the other three marks, each pair would still correlate by 0.2.
    found = trained(Cohort(3000, fillers=5).grades)
    assert min(k.correlation for k in found.links) > 0.45
    assert max(abs(k.adjusted) for k in found.links) < 0.06
    assert not linked(found)


def test_a_planted_link_is_found_at_its_true_size():
    cohort = Cohort(3000, fillers=5)
    cohort.add("B", 2, 0.75 * cohort.add("A", 1))
    found = trained(cohort.grades)
    assert linked(found) == {("A", "B")}
    assert link(found, "A", "B").adjusted == pytest.approx(0.75 / np.hypot(1, 0.75), abs=0.03)
    assert not linked(trained(cohort.grades, min_adjusted=0.7))


def test_chains_and_siblings_are_related_only_through_their_middle():
    cohort = Cohort(1000)
    middle = cohort.add("B", 1, 0.8 * cohort.add("A", 0))
    cohort.add("C", 2, 0.6 * middle)
    cohort.add("D", 3, 0.6 * middle)
    found = trained(cohort.grades)
    assert linked(found) == {("A", "B"), ("B", "C"), ("B", "D")}
    assert link(found, "A", "C").through == link(found, "C", "D").through == "B"


def test_a_cohort_marked_leniently_twice_makes_no_link():
    cohort = Cohort()
    late = np.arange(cohort.size) % 2
    cohort.add("A", 2 * late, 2.0 * late, level=65)
    cohort.add("B", 2 * late + 1, 2.0 * late, level=65)
    assert abs(link(trained(cohort.grades), "A", "B").adjusted) < 0.1


def test_one_student_who_fails_both_makes_no_link():
    cohort = Cohort(60)
    marks = np.r_[0.0, np.full(59, 80.0)]
    cohort.courses |= {"A": (0, marks), "B": (1, marks)}
    pair = link(trained(cohort.grades), "A", "B")
    assert (pair.correlation, pair.verdict) == (1, "no_evidence")


def test_false_discovery_control_follows_benjamini_and_hochberg():
    # The bounds for four tests are 0.0125, 0.025, 0.0375 and 0.05; for eight, half of those.
    p_values = np.array([0.03, 0.001, np.nan, 0.028, 0.2])
    assert discoveries(p_values).tolist() == [True, True, False, True, False]
    assert discoveries(p_values, tests=8).tolist() == [False, True, False, False, False]


def test_the_luckiest_of_many_faint_correlations_is_not_taken_as_large():
    errors = np.full(301, 0.06)
    faint = np.random.default_rng(0).normal(0.1, 0.06, 300)
    expected, chance = shrink(np.append(faint, 0.45), errors, 0.2)
    assert (faint >= 0.2).sum() >= 10
    assert (chance[:-1] >= 0.5).sum() <= 1
    assert chance[-1] > 0.95
    assert expected[:-1].max() < 0.2 < 0.4 < expected[-1]


def test_listed_and_indirect_prerequisites_are_told_apart_even_in_a_loop():
    grades = grades_of({c: (i, [60, 90, 70 + i]) for i, c in enumerate(["A1", "B1", "C1", "D1"])})
    courses = pd.DataFrame(
        {"course_id": ["A1", "B1", "C1"], "prerequisites": ["C1", "A1", "b1 or X99"]}
    )
    found = trained(grades, courses)
    kinds = [found.requirement("A1", later) for later in ("A1", "B1", "C1", "D1")]
    assert kinds == ["none", "listed", "indirect", "none"]
    assert found.required_through("A1", "C1") == "B1"


def test_a_long_list_drops_the_smallest_pairs_first(monkeypatch):
    monkeypatch.setattr(links, "MOST_WITH_SMALL_PAIRS", 2)
    cohort = Cohort(40, fillers=3)
    cohort.courses["RARE"] = 3, np.array([60, 70, 90, 80.0])
    assert [k.students for k in trained(cohort.grades).links] == [40, 40, 40]
