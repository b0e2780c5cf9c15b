import pytest

from benchmarks.support.audit_agreement import check
from engine.degree import blocks, search
from engine.degree.audit import Auditor
from engine.degree.milp import Model, Solution
from engine.degree.pools import Pools
from engine.degree.reading import Row, read_programme
from engine.degree.rules import Catalogue, Holding, Record

CREDITS = {"A1": 3, "A2": 3, "A3": 4, "B1": 2, "B2": 3, "PE": 0, "CHOIR": 1}


def audit(rules, passed="", under_way=""):
    """Rules are "name|needs|courses|part_of|shares|min_grade", and passes "course:grade"."""
    rows = [Row("P", *rule.split("|")) for rule in rules]
    degree = read_programme(rows, Pools({c: c for c in CREDITS}, {}, {}), float, 60).editions[0]
    results = [(*each.split(":"), 80)[:2] for each in passed.split()]
    record = Record(
        tuple(Holding(c, CREDITS[c], float(grade) if grade else None) for c, grade in results),
        tuple(Holding(course, CREDITS[course]) for course in under_way.split()),
    )
    found = Auditor(degree.degree, Catalogue(CREDITS, frozenset({"CHOIR"}))).audit(record)
    return found.verdict, {row.rule.name: row for row in found.rules}


@pytest.mark.slow
def test_audits_equal_a_brute_force_whatever_the_order_of_rows():
    verdicts = [check(seed) for seed in range(300)]
    assert {state for state, _ in verdicts} == {"complete", "if_passed", "incomplete"}
    assert sum(bool(missing) for _, missing in verdicts) > 60


def test_so_do_the_solvers(monkeypatch):
    monkeypatch.setattr(search, "MOST_STEPS", 0)
    monkeypatch.setattr(blocks, "MOST_WAYS", 0)
    assert len({check(seed) for seed in range(300, 340)}) > 5


def test_a_course_goes_where_nothing_else_would_do():
    verdict, rows = audit(["X|1 course|A1;A2", "Y|1 course|A1;B1;B2"], "A1 A2")
    assert verdict.state == "complete"
    assert (rows["X"].passed, rows["Y"].passed) == (("A2",), ("A1",))


def test_sharing_holds_for_that_pair_only():
    rules = ["X|1 course|A*||Y", "Y|1 course|A*||Z", "Z|1 course|A*"]
    assert audit(rules, "A1")[0].credits_missing == 3
    assert audit(rules, "A1 A2")[0].state == "complete"


def test_a_course_counts_whole_under_a_cap():
    verdict, rows = audit(["X|6 credits|A1;A2;B*", "Cap|at most 4 credits|A*|X"], "A1 A2")
    assert (verdict.credits_missing, rows["X"].done, rows["Cap"].over) == (3, 3, ("A2",))


def test_a_retake_mends_the_grade_and_earns_nothing_more():
    rules = ["Total|6 credits|*||*", "X|all|A1|||70"]
    verdict, rows = audit(rules, "A1:65")
    assert (verdict.credits_missing, rows["X"].low) == (6, ("A1",))
    verdict, rows = audit(rules, "A1:65 A2", under_way="A1")
    assert (verdict.state, rows["Total"].state, rows["X"].taking) == (
        "if_passed",
        "complete",
        ("A1",),
    )


def test_a_pass_without_a_mark_does_not_show_a_least_grade():
    assert audit(["X|all|A1|||70"], "A1:")[0].state == "incomplete"
    assert audit(["X|all|A1"], "A1:")[0].state == "complete"


@pytest.mark.parametrize(
    ("rule", "missing"), [("X|all|PE", 0), ("X|by hand", 0), ("X|5 credits|CHOIR", 3)]
)
def test_no_credits_missing_is_not_complete_and_each_pass_of_a_repeatable_counts(rule, missing):
    verdict, _ = audit([rule], "CHOIR CHOIR")
    assert (verdict.state, verdict.credits_missing) == ("incomplete", missing)


def test_a_placement_test_is_not_counted_on_where_a_course_would_do():
    assert audit(["X|1 part", "Test|by hand||X", "Course|all|A3|X"])[0].credits_missing == 4


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(search, "MOST_STEPS", 0)
    monkeypatch.setattr(Model, "minimise", lambda *_: Solution(None, proven=False))
    verdict, rows = audit(["X|1 course|A1;A2", "Y|1 course|A1;B1"], "A1")
    assert (verdict.state, verdict.credits_missing, verdict.proven) == ("incomplete", None, False)
    assert rows["X"].passed == ("A1",)
