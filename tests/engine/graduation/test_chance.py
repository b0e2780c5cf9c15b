import pytest

from benchmarks.support.plan_reference import Case
from benchmarks.support.plan_situations import situation_of
from engine.graduation.chance import chance_by
from engine.graduation.obstacles import plan_or_obstacle
from engine.graduation.perils import Peril
from tests.engine.graduation.test_search import before, required


def chance(case, horizon, risks, shared=0.0):
    situation = situation_of(case)

    def peril(course):
        return Peril(risks.get(course, 0), risks.get(course, 0), shared)

    return chance_by(situation, plan_or_obstacle(situation), horizon, peril)


def near(share):
    return pytest.approx(share, abs=0.03)


CHAIN = required(dict.fromkeys("ABC", 3), 9, needs={"B": before("A")})


def test_without_slack_every_link_of_a_chain_must_be_passed():
    assert chance(CHAIN, 2, {"A": 0.2, "B": 0.3}).of_finishing == near(0.8 * 0.7)


def test_a_spare_term_forgives_one_fail_in_the_chain():
    assert chance(CHAIN, 3, {"A": 0.2, "B": 0.3}).of_finishing == near(0.56 * (1 + 0.2 + 0.3))


def test_a_spare_term_in_the_wrong_season_forgives_nothing():
    case = required({"A": 3}, 9, seasons={"A": {0}})
    assert chance(case, 2, {"A": 0.4}).of_finishing == near(0.6)


def test_it_hinges_on_the_gateway_and_not_on_the_riskiest_course():
    found = chance(CHAIN, 2, {"A": 0.25, "C": 0.35})
    assert (found.hinges_on, found.if_passed) == ("A", near(1 - 0.35**2))


def test_a_course_under_way_counts_unless_the_degree_can_do_without_it():
    rules = [("Core", "all", 0, ["A", "B"], None)]
    case = Case(dict.fromkeys("ABX", 3), rules, 9, {"B": before("A")}, under_way={"A", "X"})
    found = chance(case, 1, {"A": 0.3, "X": 0.9})
    assert (found.of_finishing, found.hinges_on) == (near(0.7), "A")


def test_a_course_under_way_counts_where_time_runs_out_to_look_for_another(monkeypatch):
    monkeypatch.setattr("engine.graduation.chance.SECONDS", 0)
    case = Case(dict.fromkeys("AX", 3), [("Core", "all", 0, ["A"], None)], 9, under_way={"X"})
    assert chance(case, 1, {"A": 0.3}).of_finishing == near(0.7)


def test_fails_that_come_together_leave_more_students_clear():
    case, risks = required(dict.fromkeys("ABCDE", 3), 15), dict.fromkeys("ABCDE", 0.2)
    assert chance(case, 1, risks).of_finishing == near(0.8**5)
    assert chance(case, 1, risks, shared=0.99).of_finishing > 0.73


def test_a_plan_that_ends_too_late_has_no_chance():
    assert chance(CHAIN, 1, {}).of_finishing == 0
