import re
from dataclasses import replace

from tests.support.campus import FIRST_YEAR, GRADES, STRONG, WEAK


async def test_someone_out_of_reach_looks_like_someone_who_does_not_exist(campus):
    stranger = await campus.ask("advisor:A1", f"/student {FIRST_YEAR}")
    assert stranger.status == "denied"
    assert stranger == await campus.ask("advisor:A1", "/student S9999")
    assert stranger == await campus.ask("advisor:A1", f"/student id={FIRST_YEAR}")


async def test_a_typed_id_never_identifies_a_student(campus):
    own = await campus.ask(f"student:{WEAK}", "/me")
    reply = await campus.ask(f"student:{WEAK}", f"/me {STRONG} id={STRONG}")
    left_out = f"I could not use “id={STRONG}”, so what follows leaves that out."
    assert reply == replace(own, text=f"{left_out}\n{own.text}", status="unclear")


async def test_a_teacher_sees_their_own_course_only_and_no_other_mark(campus):
    reply = await campus.ask("teacher:T1", "/atrisk")
    assert f"Sample Wren ({WEAK}): Statistics" in reply.text
    assert not re.search("Calculus|Algorithms|Programming", reply.text)
    reasons = [line for line in reply.text.splitlines() if line.startswith("   ")]
    assert reasons and not any(character.isdigit() for character in "".join(reasons))
    assert (await campus.ask("teacher:T1", "/atrisk Algorithms")).status == "denied"


async def test_another_teachers_alert_cannot_be_opened_or_changed(campus):
    opener = (await campus.ask("teacher:T1", "/alerts")).buttons[0].send
    for forged in (opener, f"{opener} dismissed", f"{opener} note hello"):
        assert (await campus.ask("teacher:T2", forged)).status == "denied"
        assert (await campus.ask("advisor:A2", forged)).status == "denied"
    assert "Status: new" in (await campus.ask("teacher:T1", opener)).text


async def test_an_old_button_is_checked_against_todays_reach(campus):
    opener = (await campus.ask("teacher:T1", "/alerts")).buttons[0].send
    handed_over = [[*row[:4], row[4].replace("T1", "T2")] for row in campus.rows("2026-1")]
    await campus.sync(handed_over, GRADES, full=True, train=False)
    assert (await campus.ask("teacher:T1", opener, kind="button")).status == "denied"


async def test_course_results_are_for_staff_only(campus):
    assert "average" in (await campus.ask("teacher:T1", "/course Statistics")).text
    assert "average" not in (await campus.ask(f"student:{WEAK}", "/course Statistics")).text
