"""A plan as an advisor would judge it: retakes, load, risk, and what it rests on."""

from dataclasses import replace

import pytest

from benchmarks.support.requirement_sketches import read
from engine.electives.advice import advise, assess
from engine.electives.documents import Elective, ProgramElectives
from engine.electives.results import PlanRequest
from engine.planning.documents import Offer, StudentPosition
from engine.planning.results import Problem
from engine.planning.risks import Risks
from tests.engine.electives.test_advice import PROGRAM, course


def parse(text):
    return read(text, ["OLD1", "NOW1", "NOW2", "X1"])


COURSES = {
    **{code: course(credits=4) for code in ("OLD1", "OLD2", "NOW1", "NOW2", "DUE1", "DUE2")},
    **{code: course() for code in ("A", "B", "C")},
    "GONE": course(credits=4, offered=False),
    "NEXT": course(credits=4, needs=parse("NOW1 and NOW2")),
    "AFTER": course(credits=4, needs=parse("OLD1")),
}
TIMINGS = {"A": 1.0, "B": 0.6, "C": 0.3}
FINE = StudentPosition(
    "P",
    stage=2,
    percentile=50.0,
    passed=("OLD1", "OLD2"),
    current=("NOW1", "NOW2"),
    required=("DUE1", "DUE2"),
    scheduled=("DUE1", "DUE2"),
    core_left=True,
    usual_load=12,
)
FAILING = replace(
    FINE,
    passed=(),
    required=("DUE1", "DUE2", "OLD1", "OLD2"),
    retakes=("OLD1", "OLD2"),
    last_failed=("OLD1", "OLD2"),
    last_credits=8,
)


def program(full_load=16, **courses) -> ProgramElectives:
    electives = {code: Elective(timing=(timing,)) for code, timing in TIMINGS.items()}
    return replace(
        PROGRAM, offer=Offer(COURSES | courses), electives=electives, full_load=full_load
    )


def risks(**shares):
    return Risks(shares.get, worrying=0.35)


def best(advice):
    return advice.bundles[0].courses if advice.bundles else ()


def test_a_failing_student_gets_retakes_first_and_no_extra_load():
    for request in (PlanRequest(), PlanRequest(3), PlanRequest(2, credits=40)):
        advice = advise(program(), FAILING, request)
        assert advice.term.troubles == ("last_term", "retakes")
        assert (advice.term.required, advice.term.credits) == (("OLD1", "OLD2", "DUE1"), 12)
        assert advice.term.retakes == ("OLD1", "OLD2")
        assert advice.term.waiting == (Problem("credits", "DUE2"),)
        assert not advice.bundles


def test_likely_fails_this_term_hold_the_load_to_the_usual():
    assert best(advise(program(), FINE, PlanRequest(), risks(NOW1=0.9))) == ("A", "B")
    advice = advise(program(), FINE, PlanRequest(), risks(NOW1=0.9, NOW2=0.6))
    assert (advice.term.troubles, best(advice)) == (("this_term",), ("A",))


def test_a_required_course_waits_for_its_prerequisite_and_a_retake_for_its_term():
    student = replace(FINE, passed=(), required=("AFTER", "OLD1"), retakes=("OLD1", "GONE"))
    term = advise(program(), student, PlanRequest()).term
    assert term.required == ("OLD1",)
    assert [(p.obstacle, p.course_id) for p in term.waiting] == [
        ("not_offered", "GONE"),
        ("prerequisites", "AFTER"),
    ]


def test_a_course_that_clashes_with_a_retake_waits():
    timed = program(OLD1=course("Mon 8:00-10:00"), DUE1=course("Mon 9:00-11:00"))
    student = replace(FINE, required=("DUE1", "OLD1"), retakes=("OLD1",), passed=())
    assert advise(timed, student, PlanRequest()).term.waiting == (
        Problem("clash", "DUE1", ("OLD1",)),
    )


@pytest.mark.parametrize(
    ("shares", "count", "expected"),
    [
        ({"A": 0.5}, 3, ("B", "C")),
        ({"A": 0.4}, 2, ("B", "C")),
        ({"A": 0.4}, 3, ("B", "C", "A")),
        ({"A": 0.3}, 2, ("A", "B")),
    ],
)
def test_a_probable_fail_is_never_suggested_and_a_worrying_one_last(shares, count, expected):
    assert best(advise(program(), FINE, PlanRequest(count), risks(**shares))) == expected


def test_no_elective_rests_on_a_course_that_will_probably_be_failed():
    resting = program(A=course(needs=parse("NOW1")))
    assert best(advise(resting, FINE, PlanRequest(), risks(NOW1=0.6))) == ("B", "C")
    advice = advise(resting, FINE, PlanRequest(), risks(NOW1=0.1))
    assert (best(advice), advice.conditions.rests_on) == (("A", "B"), {"NOW1": ("A",)})


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        (PlanRequest(), ("A",)),
        (PlanRequest(2), ("A", "B")),
        (PlanRequest(credits=14), ("A", "B")),
        (PlanRequest(3, credits=30, most_credits=14), ("A", "B")),
    ],
)
def test_only_asking_overloads_a_term_and_never_past_the_limit(request_, expected):
    assert best(advise(program(full_load=12), FINE, request_)) == expected


def test_a_student_who_has_enough_is_advised_only_on_asking():
    done = replace(FINE, required=(), scheduled=(), has_enough=True)
    assert best(advise(program(), done, PlanRequest())) == ()
    assert best(advise(program(), done, PlanRequest(1))) == ("A",)


def test_electives_that_exclude_each_other_never_share_a_bundle():
    rivals = program(X1=course(), A=course(needs=parse("Antireq: X1")))
    rivals = replace(rivals, electives=rivals.electives | {"X1": Elective(timing=(0.9,))})
    bundles = [each.courses for each in advise(rivals, FINE, PlanRequest()).bundles]
    assert bundles[0] == ("A", "B")
    assert not any({"A", "X1"} <= {*each} for each in bundles)


@pytest.mark.parametrize(
    ("courses", "pinned", "verdict"),
    [
        ({}, ("A", "DUE1"), "works"),
        ({}, ("NEXT",), "if_passed"),
        ({"A": course(needs=parse("NOW1 and senior standing"))}, ("A",), "unchecked"),
        ({"A": course(needs=parse("OLD1, flarp the wibble"))}, ("A",), "unchecked"),
        ({"A": course("at full moon"), "B": course("Mon 8:00-9:00")}, ("A", "B"), "unchecked"),
        ({"A": course(needs=parse("Corequisite: X1")), "X1": course()}, ("A",), "blocked"),
        ({"A": course(needs=parse("Corequisite: X1")), "X1": course()}, ("A", "X1"), "works"),
        ({}, ("GONE",), "blocked"),
    ],
)  # fmt: skip
def test_the_verdict_on_an_own_plan(courses, pinned, verdict):
    own = assess(program(**courses), FINE, PlanRequest(pinned=pinned))
    assert own.verdict == verdict
    assert (own.bundle.change is None) == (verdict == "blocked")


def test_an_own_plan_past_the_limit_is_blocked():
    own = assess(program(), FINE, PlanRequest(pinned=("A", "B"), most_credits=13))
    assert (own.verdict, own.credits) == ("blocked", 14)


def test_no_rank_is_predicted_with_forecasts_off():
    advice = advise(
        PROGRAM,
        replace(FINE, passed=(), current=(), required=(), scheduled=(), leverage=0.2),
        PlanRequest(),
        Risks(predicts=False),
    )
    assert advice.bundles[0].change is None
    assert {each.pr_gain for each in advice.electives} == {None}
