"""The coming term's plan as a draft. Databases and Computer Graphics clash on Monday, Ethics meets
on Wednesday, and Operating Systems, which is required, on Friday."""

from dataclasses import replace

import pytest

from bot.access import Gate
from bot.messages import Incoming
from tests.support.campus import STRONG, WEAK

WHO = f"student:{STRONG}"
SECTIONS = ["term", "course_id", "section", "schedule"]


@pytest.fixture
def say(campus):
    async def say(*messages):
        for message in messages:
            reply = await campus.ask(WHO, message)
        return reply

    return say


def first(reply):
    return reply.text.splitlines()[0]


def electives(reply):
    return [line[-4:-1] for line in reply.text.splitlines() if line[1:3] == ". "]


def press(reply, label):
    return next(button.send for button in reply.buttons if button.label == label)


async def test_the_second_one_is_of_the_list_last_shown_and_the_others_keep_their_places(say):
    one, two = electives(await say("/electives 2"))
    assert electives(await say("/electives view=keep nth=2")) == [one, two]
    listed = electives(await say("/electives view=reset", "/electives view=all"))
    assert listed[2] in electives(await say("/electives view=keep nth=3"))
    assert (await say("/electives view=drop nth=7")).status == "unclear"


async def test_a_double_tap_changes_nothing_more(say):
    plan = await say("/electives 2", "/electives view=keep course=EL1")
    dropped = await say(drop := press(plan, "Not Databases"))
    assert first(dropped) == "Dropped Databases. Now in: Computer Graphics."
    assert first(await say(drop)).startswith("Nothing changed")
    undone = await say(undo := press(dropped, "Undo"))
    again = await say(undo)
    assert first(again).startswith("Nothing changed")
    assert all("Your wishes: 2 electives; keep Databases." in r.text for r in (undone, again))


async def test_wishes_are_taken_back_singly_or_together_and_that_can_be_undone(say):
    listed = await say("/electives 2 20 pin=EL1 skip=EL4 noday=tue", "/electives view=wishes")
    rest = "Your wishes: 2 electives; no classes on Tuesday; keep Databases; not Ethics"
    assert rest in (await say(press(listed, "✕ at most 20 credits"))).text
    assert "Your wishes" not in (await say(press(listed, "Start afresh"))).text
    assert rest in (await say("/electives view=undo")).text


async def test_a_kept_course_that_clashes_is_refused_with_a_way_round(say):
    reply = await say("/electives pin=EL1", "/electives view=keep course=EL2")
    assert "Computer Graphics clashes with Databases." in first(reply)
    assert "EL2" in electives(await say(press(reply, "Computer Graphics instead")))


async def test_a_swap_that_cannot_be_made_drops_nothing(say):
    reply = await say("/electives pin=EL1", "/electives view=swap course=EL1,EL5")
    assert "Robotics first needs Compilers" in first(reply)
    assert "Your wishes: keep Databases." in reply.text


@pytest.mark.parametrize(
    ("course", "truth"),
    [
        ("CS202", "Operating Systems is required, so I can't drop it."),
        ("CS301", "Compilers is required, but is not in the plan"),
        ("CS201", "You are taking Algorithms now"),
        ("EL3", "Computer Vision is already passed."),
    ],
)
async def test_what_cannot_be_dropped_is_not_said_to_be(say, course, truth):
    reply = await say(f"/electives view=drop course={course}")
    assert truth in first(reply) and "Your wishes" not in reply.text


async def test_a_limit_that_pushes_out_a_kept_course_says_so_until_it_is_lifted(say):
    reply = await say("/electives pin=EL1,EL4", "/electives view=limit credits=-8")
    assert electives(reply) == ["EL1"] and "⚠ I can't keep Ethics" in reply.text
    assert electives(await say("/electives view=lift wish=credits")) == ["EL1", "EL4"]
    assert "already comes to 4 credits" in (await say("/electives credits=-3")).text


async def test_a_least_number_of_credits_is_filled_or_said_not_to_be(say):
    assert len(electives(await say("/electives credits=10-"))) == 2
    assert "I can only fill 10 credits." in (await say("/electives credits=30-")).text


async def test_days_choose_among_sections(campus, say):
    assert "is required, and meets Friday 10:00–12:00" in (await say("/electives noday=fri")).text
    times = {"A": "Fri 10:00-12:00", "B": "Wed 10:00-12:00"}
    rows = [["2026-2", "CS202", *each] for each in times.items()]
    rows += [["2026-2", "EL1", "", "Mon 10:00-12:00"], ["2026-2", "EL4", "", "Wed 10:00-12:00"]]
    await campus.sync(rows, SECTIONS, train=False)
    reply = await say("/electives 2")
    assert "Operating Systems: section B Wed 10:00–12:00" in reply.text
    assert "EL4" not in electives(reply) and "is required, and meets" not in reply.text
    assert "EL4" in electives(await say("/electives view=lift day=fri"))


async def test_an_elective_with_no_clock_time_comes_last_and_is_said_to_be_unchecked(campus, say):
    rows = [["2026-2", "EL1", "", "Mon 08:00-10:00"], ["2026-2", "EL4", "", "TBA"]]
    rows += [["2026-2", "EL2", "", "Mon 11:00-13:00"], ["2026-2", "CS202", "", "Fri 10:00-12:00"]]
    await campus.sync(rows, SECTIONS, train=False)
    assert electives(await say("/electives 1 after=10:00")) == ["EL2"]
    reply = await say("/electives 2")
    assert electives(reply) == ["EL2", "EL4"] and "no clock times for Ethics" in reply.text


async def test_an_interest_comes_first_or_is_said_to_match_nothing(say):
    for interest, course in (("graphics", "EL2"), ("databases", "EL1"), ("ethics", "EL4")):
        assert electives(await say(f"/electives {interest} view=interest")) == [course]
    assert "No elective that I can add" in (await say("/electives ballet view=interest")).text


async def test_the_first_line_warns_only_of_the_new_wish(campus, say):
    assert "can't promise" in first(await say("/electives view=avoid noday=fri"))
    assert "can't promise" not in first(await say("/electives view=avoid after=09:00"))
    assert "Robotics first needs" in (await say("/electives robotics view=interest")).text
    failing = await campus.ask(f"student:{WEAK}", "/electives 3 view=limit credits=30")
    assert "can't promise" in first(failing) and "beyond a usual load" in failing.text


async def test_a_draft_survives_a_restart(campus):
    async def send(text):
        return await campus.conversation.respond(Incoming("telegram", "1", text))

    for text in (f"/start {await campus.code(WHO)}", "/consent", "/electives 2 pin=EL1 noday=wed"):
        await send(text)
    campus.configure("")
    assert "no classes on Wednesday; keep Databases." in (await send("/electives")).text
    assert "Taken back" in first(await send("/electives view=undo"))


@pytest.mark.parametrize("other", [{"term": "2026-1"}, {"student_id": "S2503"}])
async def test_a_draft_of_another_term_or_person_is_not_used(say, monkeypatch, other):
    chats, trust = [], Gate.trust
    monkeypatch.setattr(Gate, "trust", lambda *given: chats.append(trust(*given)) or chats[-1])
    assert "Your wishes" in (await say("/electives pin=EL1", "/electives")).text
    state = chats[-1].state
    await chats[-1].remember(replace(state, draft=replace(state.draft, **other)))
    assert "Your wishes" not in (await say("/electives")).text
    assert first(await say("/electives view=undo")) == "There is nothing to take back."


@pytest.mark.parametrize("taken", ["EL3", "CS201"])
async def test_a_whatif_neither_scores_nor_counts_a_course_passed_or_under_way(say, taken):
    reply = await say(f"/whatif {taken}, EL1")
    assert reply.verdict == "blocked" and "You can take Databases in 2026-2." in first(reply)
    assert electives(reply) == ["EL1"] and "Credits in 2026-2: 7 in all." in reply.text


async def test_a_whatif_obeys_its_conditions_and_can_become_the_draft(say):
    assert (await say("/whatif EL1, EL4 credits=-8")).verdict == "blocked"
    reply = await say("/electives pin=EL2", "/whatif EL1, EL4 noday=wed")
    assert "your own choice, meets Wednesday 10:00–12:00" in reply.text
    plan = await say(press(reply, "Make this my plan"))
    assert sorted(electives(plan)) == ["EL1", "EL4"] and "no classes on Wednesday" in plan.text
