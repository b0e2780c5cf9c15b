"""Which gradebooks are training data. The models follow this list, and so not this term's work."""

from collections.abc import Iterable

from bot.published import documents
from bot.published.cache import Item
from bot.published.coursework import PAST_GRADEBOOKS
from bot.sync.inputs import Inputs

MOST_TERMS = 8


async def build(inputs: Inputs) -> Iterable[Item]:
    catalogue, revisions = await inputs.get(documents.CATALOGUE), await inputs.gradebook_revisions()
    assert catalogue
    kept = {term for term, _ in revisions} - {catalogue.current_term}
    closed = [t for t in catalogue.terms if t in kept and catalogue.has_begun(t)][-MOST_TERMS:]
    past = sorted((*key, each) for key, each in revisions.items() if key[0] in closed)
    return [PAST_GRADEBOOKS.item("", tuple(past))]
