"""Weights as a teacher types them: "Midterm 30, Final 50, quizzes 20"."""

import re
import unicodedata
from collections.abc import Sequence

from bot.conversation.answers.gradebook.items import Item, short, some
from bot.conversation.text.formatting import number
from bot.conversation.text.translation import _
from bot.conversation.turn import Interruption
from bot.messages import Reply

_PAIR = re.compile(
    r"(.+?)(?:[ :=占佔]|(?<=[^\x00-\x7f]))+(\d+(?:\.\d+)?) ?(?:%[,;、]?|[,;、\n]| and |$)",
    re.DOTALL,
)


def pairs_in(words: str) -> list[tuple[str, float]]:
    """None unless all of the words are understood."""
    text = unicodedata.normalize("NFKC", words).strip(" .。")
    if _PAIR.sub("", text).strip():
        return []
    pairs = [
        (name.strip().removeprefix("and "), float(share)) for name, share in _PAIR.findall(text)
    ]
    are_fractions = all(share < 1 for _name, share in pairs) and len(pairs) > 1
    return [(name, share * 100 if are_fractions else share) for name, share in pairs]


def meant_by(name: str, items: Sequence[Item]) -> list[Item]:
    """The item of that name, or else those that begin with it: "quizzes" are Quiz 1 and 2."""
    said = _bare(name)
    for stem in filter(None, (said, *(said.removesuffix(end) for end in ("s", "es", "zes")))):
        starting = [item for item in items if _begins(_bare(item.name), stem)]
        if found := [item for item in starting if _bare(item.name) == stem] or starting:
            return found
    return []


def _begins(name: str, stem: str) -> bool:
    """Quiz 1 is not Quiz 10."""
    return name.startswith(stem) and not (stem[-1] + name[len(stem) :][:1] + " ")[:2].isdecimal()


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def weights_of(pairs: Sequence[tuple[str, float]], items: Sequence[Item]) -> dict[str, float]:
    """All of the teacher's, as they will be. Several items share a weight by their points."""
    given: dict[str, float] = {}
    for name, share in pairs:
        if not (group := meant_by(name, items)):
            names = some([item.name for item in items])
            raise _ask(
                _("No item is called “{name}”. There are: {items}.", name=short(name), items=names)
            )
        if any(item.is_weight_fixed for item in group):
            raise _ask(
                _("The file sets the weight of “{name}”. Change it there.", name=short(name))
            )
        points = (
            [item.most or 0 for item in group] if all(i.most for i in group) else [1] * len(group)
        )
        given |= {i.name: share * own / sum(points) for i, own in zip(group, points, strict=True)}
    fixed = sum(item.weight or 0 for item in items if item.is_weight_fixed)
    if fixed + sum(given.values()) < 99:
        given = {
            i.name: i.weight for i in items if i.weight is not None and not i.is_weight_fixed
        } | given
    if (total := fixed + sum(given.values())) > 101:
        raise _ask(
            _(
                "The weights would add up to {total}%. Give them all, up to 100%.",
                total=number(total),
            )
        )
    return given


def _ask(text: str) -> Interruption:
    return Interruption(Reply(text, "unclear"))
