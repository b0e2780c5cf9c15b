"""Who gets an alert, and what a sync does to one that exists."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from bot.config import Alerting
from storage.alerts import Alert
from storage.outbox import Event

ALWAYS_ALLOWED = 5  # alerts in a class, however small
SEVERAL = 2  # courses at risk, from which an advisor is told
ENDED_BY_A_PERSON = "closed"
RESULTS = ("passed", "failed", "withdrawn", "no_result", "void")


class Enrolment(NamedTuple):
    student_id: str
    course_id: str
    term: str


def most_urgent(
    seats: Iterable[Enrolment], risks: Mapping[Enrolment, float], policy: Alerting
) -> set[Enrolment]:
    """A teacher's students at risk, cut to as many in each class as can be followed up."""
    classes = defaultdict(list)
    for seat in seats:
        classes[seat.course_id, seat.term].append(seat)
    chosen: set[Enrolment] = set()
    for members in classes.values():
        room = max(ALWAYS_ALLOWED, math.floor(policy.class_share * len(members)))
        at_risk = [seat for seat in members if risks.get(seat, 0) >= policy.threshold]
        chosen.update(sorted(at_risk, key=lambda seat: (-risks[seat], seat))[:room])
    return chosen


def at_risk_in_several(risks: Mapping[Enrolment, float], policy: Alerting) -> set[Enrolment]:
    by_student = defaultdict(list)
    for enrolment, risk in risks.items():
        if risk >= policy.threshold:
            by_student[enrolment.student_id].append(enrolment)
    return {each for found in by_student.values() if len(found) >= SEVERAL for each in found}


def revised(
    alert: Alert, outcome: str | None, risk: float | None, wanted: bool, policy: Alerting
) -> tuple[Alert, Event | None]:
    """The alert after a sync, and what its teacher is to hear. No outcome: the seat is gone."""
    if outcome is None:
        over = alert.ending in RESULTS
        return (alert if over else replace(alert, state="resolved", ending="dropped")), None
    if outcome in RESULTS:
        news = alert.ending not in RESULTS and alert.announced_risk > 0
        return replace(alert, state="resolved", ending=outcome), "graded" if news else None
    if risk is None:
        return alert, None
    alert = replace(alert, fail_risk=risk)
    if not wanted:
        followed_up = alert.state != "new"
        return (alert if followed_up else replace(alert, state="resolved", ending="eased")), None
    reopened = alert if alert.is_open else replace(alert, state="new", ending=None)
    if alert.announced_risk == 0:
        return replace(reopened, announced_risk=risk), "raised"
    if risk >= alert.announced_risk + policy.rise:
        return replace(reopened, announced_risk=risk), "risen"
    return (alert if alert.ending == ENDED_BY_A_PERSON else reopened), None
