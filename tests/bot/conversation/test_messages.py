import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.conversation.request import Request
from bot.messages import Incoming
from tests.support.campus import STRONG, WEAK

STUDENT = f"student:{WEAK}"
PEOPLE = [STUDENT, "student:S2600", "student:S2000", "teacher:T1", "teacher:T4", "advisor:A1"]


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.text(min_size=1), min_size=1, max_size=3, unique=True))
def test_any_ids_survive_a_button(ids):
    assert Request.parse(str(Request("whatif").with_(course=ids))).ids("course") == ids


def test_a_command_may_be_typed_as_telegram_and_chinese_keyboards_do():
    assert Request.parse("／Forecast@some_bot  CS 101 ") == Request("forecast", "CS 101")


@pytest.mark.parametrize("who", PEOPLE)
async def test_every_button_leads_to_an_answer(campus, caplog, who):
    to_press, pressed = ["/start", "/course Calculus", "/accuracy"], set()
    while to_press:
        reply = await campus.ask(who, to_press.pop(), kind="button")
        assert reply.status != "denied" and len(reply.text) < 2000
        for request in (Request.parse(button.send) for button in reply.buttons):
            shape = (
                request.command,
                request.view,
                request.words.strip("0123456789"),
                *request.options,
            )
            slow = request.view == "chart" or (request.command == "clusters" and not request.view)
            if shape not in pressed and not slow:
                pressed.add(shape)
                to_press.append(str(request))
    assert len(pressed) > 3 and not caplog.records


async def test_odd_input_gets_a_calm_reply(campus, caplog):
    odd = [
        "/electives 0", "/electives two", "/electives 2 -5", "/electives required=nan", "/",
        "/electives 99999999999999999999", "/forecast course=%00", "/whatif", "/course",
        "/nonsense", "/whatif Databases, Basket Weaving", "x" * 5000, "\ud800", "{0}{x}",
        "/forecast '; DROP TABLE",
    ]  # fmt: skip
    assert {text: (await campus.ask(STUDENT, text)).status for text in odd} == dict.fromkeys(
        odd, "unclear"
    )
    for kind in ("edit", "other", "button"):
        assert (await campus.ask(STUDENT, "will I pass?", kind=kind)).status == "unclear"
    assert (await campus.ask("teacher:T1", "/alerts " + "9" * 900)).status == "denied"
    assert (await campus.ask("teacher:T1", "/atrisk page=-²")).status == "ok"
    assert not caplog.records


async def test_a_passed_elective_is_never_offered(campus):
    offered = (await campus.ask(f"student:{STRONG}", "/electives view=all")).text
    assert "(EL1)" in offered and "(EL3)" not in offered


async def test_when_nothing_fits_the_answer_names_the_obstacle(campus):
    reply = await campus.ask(f"student:{STRONG}", "/electives 2 1")
    assert (reply.status, "credits" in reply.text) == ("no_data", True)
    assert (await campus.ask(f"student:{STRONG}", "/electives 2 6 required=0")).status == "ok"


async def test_a_bare_name_answers_the_question_before_it(campus):
    assert (await campus.ask("advisor:A1", "/assoc")).status == "unclear"
    assert (await campus.ask("advisor:A1", "Statistics")).command == "assoc"


async def test_without_enrolments_there_is_no_class_list_rather_than_no_risk(campus):
    await campus.sync([[*row[:3], 75, row[4]] for row in campus.rows("2026-1")], train=False)
    reply = await campus.ask("teacher:T1", "/atrisk")
    assert (reply.status, "no class list" in reply.text) == ("no_data", True)


async def test_a_class_list_keeps_names_as_text(campus):
    (file,) = (await campus.ask("teacher:T1", "/atrisk view=csv")).files
    rows = list(csv.DictReader(io.StringIO(file.content.decode("utf-8-sig"))))
    assert (len(rows), rows[0]["student_id"]) == (40, WEAK)
    assert next(row["name"] for row in rows if row["student_id"] == "S2502").startswith("'=")


async def test_a_student_sees_which_staff_looked(campus):
    assert "No staff member has looked" in (await campus.ask(STUDENT, "/privacy")).text
    await campus.ask("teacher:T1", "/atrisk")
    await campus.ask("advisor:A1", f"/student {WEAK}")
    shown = (await campus.ask(STUDENT, "/privacy")).text
    assert "Sample Teacher (teacher)" in shown and "Sample Advisor (advisor)" in shown
    assert "No staff member" in (await campus.ask(f"student:{STRONG}", "/privacy")).text


@pytest.mark.parametrize(
    ("client", "text", "language"),
    [("zh-hant", "hello there", "zh-Hant"), ("en", "我会挂科吗", "zh-Hans"),
     ("en", "我會被當嗎", "zh-Hant"), ("en", "will I pass 微積分", "en"), (None, "/help", "en")],
)  # fmt: skip
async def test_the_language_follows_the_client_or_the_writing(campus, client, text, language):
    reply = await campus.conversation.respond(Incoming("telegram", "1", text, language=client))
    assert reply.language == language
