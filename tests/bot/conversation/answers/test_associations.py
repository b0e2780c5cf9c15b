"""Every answer about a pair of courses says the same thing."""

import pytest

from bot.access.advisor import Advisor
from engine.associations.results import Associations, Bottleneck, CourseGroup, Link

FOUND = Associations(
    program="CS",
    links=(
        Link("MATH101", "MATH102", 90, 0.7, 0.5, "linked"),
        Link("MATH102", "STAT201", 90, 0.7, 0.4, "linked"),
        Link("STAT201", "MATH102", 120, 0.4, 0.05, "no_evidence", too_low=True),
        Link("MATH101", "STAT201", 90, 0.6, 0.26, "no_evidence", through="MATH102"),
        Link("CS101", "CS201", 90, 0.6, 0.3, "no_evidence"),
        Link("CS102", "CS201", 90, 0.4, -0.001, "no_evidence", too_low=True),
    ),
    rules=(),
    order_effects=(),
    groups=(CourseGroup("Computing", ("CS101", "CS102")),),
    bottlenecks=(Bottleneck("CS101", 0.2, ()),),
    courses=(),
    correlations=(),
    usual_terms={},
    prerequisites={"CS102": ("CS101",), "CS201": ("CS102",)},
)


@pytest.fixture
def ask(campus, monkeypatch):
    async def associations(self):
        return [FOUND]

    async def ask(text):
        return (await campus.ask("advisor:A1", text)).text

    monkeypatch.setattr(Advisor, "associations", associations)
    return ask


async def test_only_a_link_is_called_one(ask):
    indirect = await ask("/assoc MATH101, STAT201")
    assert "through Linear Algebra" in indirect and "link 0." not in indirect
    uncertain = await ask("/assoc CS101, CS201")
    assert "0.30 is too uncertain" in uncertain and "link 0." not in uncertain


async def test_a_link_in_the_rarer_order_still_leads_the_pairs_answer(ask):
    text = await ask("/assoc STAT201, MATH102")
    assert text.startswith("Linear Algebra bears on Statistics")
    assert "With Statistics first: no clear link" in text


async def test_prerequisites_are_named_as_such_whether_or_not_they_are_linked(ask):
    assert "Data Structures (prerequisite): no clear link, as 0.00" in await ask("/assoc CS201")
    assert "only by way of Data Structures" in await ask("/assoc CS101, CS201")
    assert "is a listed prerequisite" in await ask("/assoc CS101, CS102")
    bottlenecks = (await ask("/clusters")).split("Bottlenecks:")[1]
    assert "Prerequisite of: Data Structures" in bottlenecks and "Algorithms" not in bottlenecks


@pytest.mark.slow
async def test_groups_are_never_given_for_another_programme_than_the_one_named(campus):
    await campus.sync([["E1", "Economics"]], header=["student_id", "program"])
    for text in ("Course groups for Economics", "/clusters economics"):
        reply = await campus.ask("advisor:A1", text)
        assert reply.status == "denied" and reply.text.startswith("Economics is not one of your")
    assert (await campus.ask("advisor:A1", "/clusters physics")).status == "unclear"
