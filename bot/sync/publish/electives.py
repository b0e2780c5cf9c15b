"""What each programme's past says of its electives."""

from collections.abc import Iterable

from bot.published.cache import Item
from bot.published.planning import EFFECTS, ELECTIVES
from bot.sync.inputs import Inputs
from engine.electives.train import train_electives


async def build(inputs: Inputs) -> Iterable[Item]:
    method, seed = inputs.settings.electives.method, inputs.settings.forecast.seed
    trained = train_electives(await inputs.university(), method=method, seed=seed)
    return [EFFECTS.item("", trained.effects), *ELECTIVES.items(trained.models)]
