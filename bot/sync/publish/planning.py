"""The facts that a term is planned from."""

from collections.abc import Iterable
from itertools import chain

from bot.published.cache import Item
from bot.published.planning import CODES, OFFER, POSITION, PROGRAM
from bot.sync.inputs import Inputs
from engine.planning.facts import read_facts


async def build(inputs: Inputs) -> Iterable[Item]:
    university = await inputs.university()
    facts = read_facts(university)
    shared = OFFER.item("", facts.offer), CODES.item("", university.final_codes)
    return chain(shared, PROGRAM.items(facts.programs), POSITION.items(facts.positions))
