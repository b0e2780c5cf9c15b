import time

from bot.access.scope import local_time
from bot.jobs.sync import sync, undo
from bot.reply import Incoming
from storage import alerts
from tests.campus import STRONG, WEAK


async def link(campus, who):
    for text in (f"/start {await campus.code(who)}", "/consent"):
        await campus.conversation.respond(Incoming("telegram", who, text))


async def delivered(campus):
    notices = await campus.conversation.claim_notices("telegram")
    for notice in notices:
        await campus.conversation.notice_sent(notice)
    return {notice.address: notice.reply for notice in notices}


async def flagged(campus):
    return {(each.student_id, each.course_id) for each in await alerts.open_alerts(campus.store)}


async def test_a_digest_waits_for_the_link_and_is_not_repeated(campus):
    assert await delivered(campus) == {}
    await link(campus, "teacher:T1")
    digest = (await delivered(campus))["teacher:T1"].text
    assert WEAK in digest and STRONG not in digest and "weak in the courses" in digest
    await campus.sync([[STRONG, "2025-1", "CS101", 99, "T4"]])
    assert await delivered(campus) == {}


async def test_a_claimed_digest_is_not_given_to_a_second_sender(campus):
    await link(campus, "teacher:T1")
    assert len(await campus.conversation.claim_notices("telegram")) == 1
    assert await campus.conversation.claim_notices("telegram") == []


async def test_a_referral_reaches_the_advisor_and_its_closing_the_teacher(campus):
    await link(campus, "teacher:T1")
    await link(campus, "advisor:A1")
    first = await delivered(campus)
    assert "at risk in several courses" in first["advisor:A1"].text
    opener = first["teacher:T1"].buttons[0].send
    await campus.ask("teacher:T1", f"{opener} note Missed two labs")
    for _twice in range(2):
        await campus.ask("teacher:T1", f"{opener} referred")
    assert "referred 1 advisee" in (await delivered(campus))["advisor:A1"].text
    assert "Missed two labs" in (await campus.ask("advisor:A1", opener)).text
    await campus.ask("advisor:A1", f"{opener} note Also failing Algorithms")
    await campus.ask("advisor:A1", f"{opener} resolved")
    assert "closed 1 of your alerts" in (await delivered(campus))["teacher:T1"].text
    assert "Algorithms" not in (await campus.ask("teacher:T1", opener)).text


async def test_grades_close_alerts_and_the_teacher_hears_how_it_went(campus):
    await link(campus, "teacher:T1")
    await delivered(campus)
    await campus.sync([[WEAK, "2026-1", "STAT201", 64, "T1"]], train=False)
    assert (WEAK, "STAT201") not in await flagged(campus)
    assert "Statistics: passed (64); the risk was" in (await delivered(campus))["teacher:T1"].text


async def test_a_dropped_enrolment_takes_its_unsent_alert_along_until_undo(campus):
    kept = [row for row in campus.rows("2026-1") if (row[0], row[2]) != (WEAK, "STAT201")]
    await campus.sync(kept, full=True, train=False)
    await link(campus, "teacher:T1")
    assert WEAK not in (await delivered(campus))["teacher:T1"].text
    assert (WEAK, "STAT201") not in await flagged(campus)
    await undo(campus.settings)
    assert WEAK in (await delivered(campus))["teacher:T1"].text


async def test_muting_and_quiet_hours_hold_a_digest_back(campus):
    campus.configure('[calendar]\ntime_zone = "Asia/Taipei"')
    hour = local_time(campus.settings, time.time()).hour
    await link(campus, "teacher:T1")
    for wish in ("mute", f"quiet {hour}-{(hour + 2) % 24}", "sync"):
        await campus.ask("teacher:T1", f"/alerts {wish}")
        assert await delivered(campus) == {}
    await campus.ask("teacher:T1", "/alerts quiet off")
    assert "teacher:T1" in await delivered(campus)


async def test_the_operator_sets_the_threshold(campus):
    before = await flagged(campus)
    campus.configure("[alerts]\nthreshold = 1.0")
    await sync(campus.settings)
    assert before and not await flagged(campus)


async def test_a_student_who_opts_out_is_flagged_to_nobody(campus):
    await campus.ask(f"student:{WEAK}", "/privacy off")
    await campus.sync([[STRONG, "2025-1", "CS101", 99, "T4"]], train=False)
    await link(campus, "teacher:T1")
    assert WEAK not in (await delivered(campus))["teacher:T1"].text
    for staff in ("teacher:T1", "advisor:A1"):
        assert WEAK not in (await campus.ask(staff, "/atrisk")).text
    assert "fail risk" not in (await campus.ask("advisor:A1", f"/student {WEAK}")).text
    assert (await campus.ask(f"student:{WEAK}", "/forecast")).status == "no_data"
    await campus.ask(f"student:{WEAK}", "/privacy on")
    assert WEAK in (await campus.ask("teacher:T1", "/atrisk")).text
