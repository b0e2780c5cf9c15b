"""What a message means, given the request before it."""

from types import SimpleNamespace

import pytest

from bot.accounts.chat import ChatState
from bot.conversation.understanding.interpret import Interpreter
from tests.bot.conversation.understanding.labelled import finder


async def request_after(last, text, role="student"):
    async def names():
        return {"S1": "Sample Wren"}

    advisor = SimpleNamespace(names=names) if role == "advisor" else None
    reader = SimpleNamespace(
        roles=frozenset({role}),
        own_courses=frozenset({"MATH201", "CS201"}),
        student=None,
        teacher=None,
        advisor=advisor,
        staff=[advisor] if advisor else [],
    )
    return str(await Interpreter(reader, finder(), ChatState(last_request=last)).free_text(text))


@pytest.mark.parametrize(
    ("last", "text", "meant"),
    [
        ("/forecast", "and algoritms?", "/forecast course=CS203"),
        ("/forecast", "show me a chart", "/forecast view=chart"),
        ("/forecast", "what about next term?", "/electives"),
        ("/me", "will I pass stats and data structures", "/forecast"),
        ("/electives 2 20", "make it 3", "/electives 3 20"),
        ("/electives 3 skip=CS252", "no more than 18 credits", "/electives 3 18 skip=CS252"),
        ("/electives 3 pin=ME266", "without robotics", "/electives 3 skip=ME266"),
        ("/electives 3 skip=CS252", "recommend 2 electives", "/electives 2"),
        ("/electives", "what about robotics", "/whatif course=ME266"),
    ],
)
async def test_a_student_follows_up(last, text, meant):
    assert await request_after(last, text) == meant


@pytest.mark.parametrize(
    ("last", "text", "meant"),
    [
        ("/student id=S1", "what should she take", "/student id=S1"),
        ("/student id=S1", "他会挂科吗", "/student id=S1"),
        ("/student id=S1", "who is at risk", "/atrisk"),
        ("/atrisk", "and sample wren?", "/student id=Sample%20Wren"),
        ("/atrisk course=CS201", "export that", "/atrisk course=CS201 view=csv"),
    ],
)
async def test_an_advisor_follows_up(last, text, meant):
    assert await request_after(last, text, "advisor") == meant
