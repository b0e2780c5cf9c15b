"""What a reply says about the parts of a message, and how words answer its buttons."""

import pytest

from bot.messages import Incoming
from tests.support.campus import STRONG

STUDENT = f"student:{STRONG}"


async def test_two_questions_get_two_answers_and_one_date(campus):
    reply = await campus.ask(STUDENT, "what's my gpa, and how much is tuition?")
    assert reply.status == "no_data"
    assert (await campus.ask(STUDENT, "/me")).text.split("\n")[0] in reply.text
    assert "student finance office" in reply.text
    assert reply.text.count("Data of") == 1


@pytest.mark.parametrize("text", ["what's my rank on Fridays", "/me course=EL1"])
async def test_an_answer_that_passes_over_a_condition_says_so_first(campus, text):
    reply = await campus.ask(STUDENT, text)
    assert reply.status == "unclear" and reply.text.startswith("I could not use")


@pytest.mark.parametrize("opening", ["what if I take", "/whatif"])
async def test_an_unknown_title_is_named_and_hides_nothing(campus, opening):
    reply = await campus.ask(STUDENT, f"{opening} Databases, Computer Graphics and Robottiques")
    assert reply.text.startswith(
        "I don't know a course called “Robottiques”. Did you mean Robotics?"
    )
    assert (reply.status, reply.verdict) == ("unclear", "blocked")
    corrected = await campus.ask(STUDENT, "yes")
    assert corrected.status == "ok" and "Robotics" in corrected.text


async def test_courses_of_one_title_are_told_apart_and_chosen_in_words(campus):
    title = "Special Topics in the Study of Everything"
    await campus.sync(
        [["TOP1", title], ["TOP2", title]], ["course_id", "course_title"], train=False
    )
    reply = await campus.ask(STUDENT, f"/course {title}")
    assert [button.label[:4] for button in reply.buttons] == ["TOP1", "TOP2"]
    assert "TOP2" in (await campus.ask(STUDENT, "the second one")).text


async def test_a_typed_label_presses_its_button_until_the_chat_starts_afresh(campus):
    pressed = (await campus.ask(STUDENT, "/forecast")).buttons[0]
    typed = await campus.ask(STUDENT, pressed.label.lower())
    assert typed.text == (await campus.ask(STUDENT, pressed.send, kind="button")).text
    await campus.ask(STUDENT, "/course Databases")
    assert "Databases" in (await campus.ask(STUDENT, "how many credits is it")).text
    await campus.ask(STUDENT, "/new")
    assert (await campus.ask(STUDENT, "how many credits is it")).text.startswith("Which course?")


@pytest.mark.parametrize("agreement", ["Yes", "I agree.", "我同意"])
async def test_consent_is_given_in_plain_words_and_never_guessed(campus, agreement):
    async def say(text):
        return await campus.conversation.respond(Incoming("telegram", "7", text))

    await say(f"/start {await campus.code(STUDENT)}")
    for doubt in ("I don't agree", "I agree?", "I might agree later", "同意吗", "ok", "我不同意"):
        assert (await say(doubt)).status == "denied"
    assert (await say(agreement)).command == "consent"
    assert (await say("/me")).status == "ok"


async def test_the_language_follows_the_sentence_and_not_its_titles(campus):
    written = {
        "Data Structures 幾學分": "zh-Hant",
        "Linear Algebra": "zh-Hant",
        "这门课几个学分": "zh-Hans",
        "will I pass 统计学": "en",
    }
    for text, language in written.items():
        assert (await campus.ask(STUDENT, text, language="en")).language == language, text
    await campus.ask(STUDENT, "/language auto", language="en")
    assert (await campus.ask(STUDENT, "我的成绩", language="en")).language == "en"
