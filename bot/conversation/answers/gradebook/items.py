"""The pieces of work in a gradebook, as its teacher is shown them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bot.access.gradebooks import EXCUSED, SEPARATOR, SUBMITTED, Book
from bot.conversation.text.formatting import clauses, cut_short, lines, listed, number
from bot.conversation.text.translation import _

NAMED, NAME_LENGTH = 8, 60


@dataclass(frozen=True)
class Item:
    name: str
    most: float | None
    weight: float | None
    is_weight_fixed: bool  # by the file
    released: bool
    marked: int
    far_over: int  # scores of over twice the maximum


def items_in(books: Iterable[Book], weights: Mapping[str, float]) -> list[Item]:
    ways: dict[str, list[Sequence[str]]] = {}
    marked, far_over = Counter[str](), Counter[str]()
    for book in books:
        for way in book.listed:
            ways.setdefault(way[0], []).append(way)
        for _student, places, scores in book.rows:
            for place, score in zip(places.split(SEPARATOR), scores.split(SEPARATOR), strict=True):
                if score not in ("", EXCUSED, SUBMITTED):
                    name, most, *_rest = book.listed[int(place)]
                    marked[name] += 1
                    far_over[name] += bool(most) and float(score) > 2 * float(most)
    found = []
    for name, own in ways.items():
        top, weight = (max((float(w[n]) for w in own if w[n]), default=None) for n in (1, 2))
        is_fixed, released = weight is not None, all(way[4] != "no" for way in own)
        weight = weight if is_fixed else weights.get(name)
        found.append(Item(name, top, weight, is_fixed, released, marked[name], far_over[name]))
    return found


def item_line(item: Item) -> str:
    facts = (
        _("{count} marked", count=item.marked) if item.marked else _("not marked yet"),
        _("out of {most}", most=number(item.most)) if item.most else None,
        None if item.weight is None else _("weight {weight}%", weight=number(item.weight)),
        None if item.released else _("hidden from students"),
        _("{count} at over twice the maximum", count=item.far_over) if item.far_over else None,
    )
    return "• " + _("{item}: {facts}", item=short(item.name), facts=clauses(filter(None, facts)))


def about_weights(items: Sequence[Item]) -> str:
    total = sum(item.weight or 0 for item in items)
    blank = [item for item in items if item.weight is None]
    if len(blank) == len(items):
        said = _("No weights are given, so each item counts by its points.")
    elif blank and total < 99:
        said = _(
            "The weights add up to {total}%. Items without one share the rest by their points.",
            total=number(total),
        )
    elif blank:
        said = _(
            "The weights add up to {total}%, so items without one do not count.",
            total=number(total),
        )
    elif total < 99:
        said = _(
            "The weights add up to {total}%. The rest is work still to come.", total=number(total)
        )
    else:
        said = _("The weights add up to {total}%.", total=number(total))
    guessed = _("Where no maximum is given, I guess it from the scores.")
    return lines(said, guessed if any(item.marked and not item.most for item in items) else None)


def some(names: Sequence[str]) -> str:
    return listed(cut_short([*map(short, names)], NAMED))


def short(text: str) -> str:
    return text if len(text) <= NAME_LENGTH else text[: NAME_LENGTH - 1] + "…"
