from dataclasses import replace

import pytest

from bot.alerts.rules import Enrolment, Situation, at_risk_in_several, most_urgent, revised
from bot.settings.config import Alerting
from storage.alerts.follow_up import Alert
from storage.messaging.outbox import Preferences

POLICY = Alerting(threshold=0.4, class_share=0.2, rise=0.15)
ALERT = Alert(1, "S", "C", "2026-1", 0.5, 0.5, teachers=["T"])
DISMISSED, REFERRED = (replace(ALERT, follow_up=state) for state in ("dismissed", "referred"))
EASED = replace(ALERT, ending="eased")


@pytest.mark.parametrize(("size", "alerted"), [(3, 3), (12, 5), (100, 20)])
def test_a_class_full_of_risk_alerts_only_its_most_urgent(size, alerted):
    risks = {Enrolment(f"S{n:03}", "C", "2026-1"): 0.9 - n / 1000 for n in range(size)}
    assert most_urgent(risks, risks, POLICY) == set(list(risks)[:alerted])


def test_an_advisor_hears_of_students_at_risk_in_two_courses():
    risks = {("S1", "A"): 0.5, ("S1", "B"): 0.4, ("S1", "C"): 0.1, ("S2", "A"): 0.9}
    found = at_risk_in_several({Enrolment(*key, "t"): r for key, r in risks.items()}, POLICY)
    assert {each[:2] for each in found} == {("S1", "A"), ("S1", "B")}


@pytest.mark.parametrize(
    ("before", "outcome", "risk", "state", "event"),
    [
        (ALERT, "in_progress", 0.6, "new", None),
        (ALERT, "in_progress", 0.7, "new", "risen"),
        (ALERT, "in_progress", 0.1, "resolved", None),
        (REFERRED, "in_progress", 0.1, "referred", None),
        (replace(REFERRED, ending="failed"), "in_progress", 0.5, "referred", "raised"),
        (replace(DISMISSED, ending="failed"), "in_progress", 0.5, "dismissed", None),
        (DISMISSED, "in_progress", 0.6, "dismissed", None),
        (DISMISSED, "in_progress", 0.7, "new", "risen"),
        (EASED, "in_progress", 0.5, "new", None),
        (ALERT, "failed", None, "resolved", "graded"),
        (replace(ALERT, ending="failed"), "passed", None, "resolved", "graded"),
        (replace(ALERT, ending="failed"), "failed", None, "resolved", None),
        (ALERT, None, 0.5, "resolved", None),
    ],
)
def test_an_alerts_life(before, outcome, risk, state, event):
    urgent_for = {"T"} if (risk or 0) >= POLICY.threshold else set()
    now = Situation(outcome, risk, {"T"}, urgent_for, one_of_several=False, unheard=set())
    after, heard = revised(before, now, POLICY)
    assert (after.state, heard.get("T")) == (state, event)


def test_a_risk_that_clearly_falls_and_rises_again_is_news_again():
    alert, heard = ALERT, []
    for risk in (0.85, 0.8, 0.5, 0.55, 0.85):
        alert, events = revised(
            alert, Situation("in_progress", risk, {"T"}, {"T"}, False, set()), POLICY
        )
        heard.append(events.get("T"))
    assert heard == ["risen", None, None, None, "risen"]


def test_being_pushed_out_of_the_cap_ends_no_alert():
    after, heard = revised(ALERT, Situation("in_progress", 0.5, {"T"}, set(), False, set()), POLICY)
    assert (after, heard) == (ALERT, {})


@pytest.mark.parametrize(
    ("risks", "state"),
    [
        ((0.9, 0.5), "dismissed"),
        ((0.1, 0.5), "dismissed"),
        ((0.66, 0.64), "new"),
        ((0.7, 0.9, 0.7, 0.5), "dismissed"),
    ],
)
def test_a_dismissal_holds_at_the_risk_that_was_dismissed(risks, state):
    alert = DISMISSED
    for risk in risks:
        alert, _ = revised(
            alert, Situation("in_progress", risk, {"T"}, {"T"}, False, set()), POLICY
        )
    assert alert.state == state


def test_quiet_hours_run_across_midnight():
    night = Preferences(quiet_from=22, quiet_until=8)
    assert [hour for hour in range(24) if night.allow(0, hour)] == list(range(8, 22))


def test_a_daily_digest_waits_a_day_after_the_last():
    daily = Preferences("daily", last_sent_at=1000)
    assert (daily.allow(80_000, 12), daily.allow(90_000, 12)) == (False, True)
