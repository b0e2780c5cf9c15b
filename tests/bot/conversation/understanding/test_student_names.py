import pytest

from tests.support.campus import WEAK

NAMES = {
    "S2510": "Li Weiming",
    "S2511": "王伟明",
    "S2512": "Emerald Koala",
    "S2513": "José Søren",
    "S2514": "陈静",
    "S2515": "Zhao Lei",
    "S2516": "Sun Jia Hui",
}
OPENS = {
    "Koala, Emerald": "S2512",
    "Jose": "S2513",
    "jose soren": "S2513",
    "Wei-Ming Li": "S2510",
    "王偉明": "S2511",
    "陈静": "S2514",
    "s2515": "S2515",
}
OPENS_NOBODY = ["Li Wei", "王伟", "Sun Jia", "陈静怡", "Zhao Lei Ming", "Koal", "S251"]
SENTENCES = {
    "how is Koala, Emerald doing?": "S2512",
    "how is Jose Soren doing": "S2513",
    "is zhao lei failing": "S2515",
    "陈静的成绩怎么样": "S2514",
    "陈静最近怎么样": "S2514",
    "帮我看看陈静": "S2514",
    "陈静会挂科吗": "S2514",
    "how is Li Wei doing?": None,
    "how is Zhao Lei Ming doing?": None,
    "陈静怡的成绩怎么样": None,
    "陈静文怎么样": None,
    "王伟怎么样": None,
}


def shown(reply):
    return next((id_ for id_ in NAMES if id_ in reply.text), None)


@pytest.mark.slow
async def test_one_rule_finds_a_name_for_every_command_and_never_a_near_one(campus):
    await campus.sync(NAMES.items(), ["student_id", "name"], train=False)
    for name, id_ in (OPENS | dict.fromkeys(OPENS_NOBODY)).items():
        assert shown(await campus.ask("advisor:A1", f"/student {name}")) == id_, name
        listing = f"/atrisk id={name.replace(' ', '%20')}"
        assert shown(await campus.ask("teacher:T1", listing)) == id_, name
    for who in ("advisor:A1", "teacher:T1"):
        assert {text: shown(await campus.ask(who, text)) for text in SENTENCES} == SENTENCES
    assert await campus.ask("advisor:A1", "/student 王伟") == await campus.ask(
        "advisor:A1", "/student 赵六"
    )


@pytest.mark.parametrize("who", ["advisor:A1", "teacher:T1"])
async def test_after_a_refused_name_she_is_not_the_student_before(campus, who):
    await campus.ask(who, "how is Sample Wren doing?")
    assert WEAK in (await campus.ask(who, "will she pass?")).text
    assert (await campus.ask(who, "how is Mira Quill doing?")).status == "denied"
    reply = await campus.ask(who, "will she pass?")
    assert reply.status == "unclear" and WEAK not in reply.text
