"""Brings the alerts in step with what a sync published, and queues what staff are to hear."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot import kinds
from bot.config import Alerting, Settings
from bot.documents import Catalogue
from bot.jobs.alert_rules import Enrolment, at_risk_in_several, most_urgent, revised
from bot.shelf import Edition, Shelf
from storage import alert_rounds
from storage.alert_rounds import Ledger, Revision
from storage.alerts import Alert
from storage.database import Store

ADVISORS_ONLY = ""
Key = tuple[str, Enrolment]  # with the teacher's id, or ADVISORS_ONLY


@dataclass(frozen=True)
class Picture:
    risks: dict[Enrolment, float]
    outcomes: dict[Key, str]
    wanted: set[Key]
    advisors: dict[Enrolment, tuple[str, ...]]  # of those at risk in several courses


async def refresh_alerts(store: Store, settings: Settings) -> int:
    """Returns how many alerts are newly queued for teachers. Hold the sync lock."""
    edition = await Shelf(store).latest()
    catalogue = await edition.get(kinds.CATALOGUE)
    basis = json.dumps([edition.versions, settings.alerts.model_dump()], sort_keys=True)
    if catalogue is None or basis == await alert_rounds.latest_basis(store):
        return 0
    picture = await _picture(edition, catalogue, settings.alerts)
    revisions = await alert_rounds.settle(
        store, basis, lambda ledger: list(_revisions(ledger, picture, settings.alerts))
    )
    return sum(event in ("raised", "risen") for each in revisions for *_, event in each.tell)


async def _picture(edition: Edition, catalogue: Catalogue, policy: Alerting) -> Picture:
    risks: dict[Enrolment, float] = {}
    outcomes: dict[Key, str] = {}
    advisors: dict[Enrolment, tuple[str, ...]] = {}
    student_ids = await edition.keys(kinds.FORECASTS)
    for start in range(0, len(student_ids), 2000):
        batch = await edition.many(kinds.FORECASTS, student_ids[start : start + 2000])
        risks |= {
            Enrolment(student_id, forecast.course_id, forecast.term): forecast.fail_risk
            for student_id, forecasts in batch.items()
            for forecast in forecasts.enrolments
            if forecast.term and catalogue.has_begun(forecast.term)
        }
    worrying = {each.student_id for each, risk in risks.items() if risk >= policy.threshold}
    for student in (await edition.many(kinds.STUDENT, sorted(worrying))).values():
        own = (Enrolment(student.student_id, a.course_id, a.term) for a in student.in_progress)
        live = {each: risks[each] for each in own if each in risks}
        if student.advisors:
            advisors |= dict.fromkeys(at_risk_in_several(live, policy), student.advisors)

    wanted: set[Key] = set()
    for teacher in (await edition.many(kinds.TEACHER, await edition.keys(kinds.TEACHER))).values():
        seats = {Enrolment(s.student_id, s.course_id, s.term): s.outcome for s in teacher.seats}
        outcomes |= {(teacher.staff_id, seat): outcome for seat, outcome in seats.items()}
        sitting = [seat for seat, outcome in seats.items() if outcome == "in_progress"]
        wanted |= {(teacher.staff_id, seat) for seat in most_urgent(sitting, risks, policy)}
    for enrolment in advisors.keys() - {enrolment for _, enrolment in wanted}:
        outcomes[ADVISORS_ONLY, enrolment] = "in_progress"
        wanted.add((ADVISORS_ONLY, enrolment))
    return Picture(risks, outcomes, wanted, advisors)


def _revisions(ledger: Ledger, picture: Picture, policy: Alerting) -> Iterator[Revision]:
    known = {(a.teacher_id, Enrolment(a.student_id, a.course_id, a.term)): a for a in ledger.alerts}
    for key in sorted(known.keys() | picture.wanted):
        teacher_id, enrolment = key
        if enrolment.student_id in ledger.opted_out:
            continue
        before = known.get(key) or Alert(0, teacher_id, *enrolment, 0, 0, "new", None, 0)
        # An alert that ends before anybody heard of it is news again if it comes back.
        unheard = before.id in ledger.unannounced and before.state == "new"
        after, event = revised(
            replace(before, announced_risk=0) if unheard else before,
            picture.outcomes.get(key),
            picture.risks.get(enrolment),
            key in picture.wanted,
            policy,
        )
        tell: list[alert_rounds.Tidings] = []
        if event and teacher_id and not unheard:
            tell.append(("teacher", teacher_id, event))
        if event in ("raised", "risen") and not unheard:
            tell += [("advisor", id_, "several") for id_ in picture.advisors.get(enrolment, ())]
        if after != before or tell:
            yield Revision(after, tuple(tell))
