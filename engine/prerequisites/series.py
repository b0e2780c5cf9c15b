"""Items with joints between them, and each way in which "and", "or" and commas may group them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import islice

from lark import Token

from engine.prerequisites.requirement import Requirement, all_of, any_of, one_reading
from engine.prerequisites.tokens import Unread

LARGEST = 5000  # parts, over all readings


class Bond(IntEnum):
    """The joint before an item, from the loosest."""

    STOP = 0
    SEMICOLON = 1
    COMMA = 2
    PAUSE = 3
    WORD = 4
    SLASH = 5


@dataclass
class Item:
    need: Requirement
    subject: str  # its terminal, or GROUP
    start: int
    end: int
    bond: Bond = Bond.STOP
    word: str = ""  # AND, OR, or none after a bare mark
    before: list[Token] = field(default_factory=list)
    after: list[Token] = field(default_factory=list)

    @property
    def names_courses(self) -> bool:
        return self.subject in ("COURSE", "UNLISTED", "WILDCARD", "GROUP")


def grouped(items: Sequence[Item], text: str) -> Requirement:
    """Where people would read the text in different ways, all those readings are kept."""
    if len(items) == 1:
        return items[0].need
    need = one_reading(_readings(items, text), text[items[0].start : items[-1].end])
    if next(islice(need.walk(), LARGEST, None), None):
        raise Unread(items[0].start)
    return need


def _readings(items: Sequence[Item], text: str) -> list[Requirement]:
    loosest, last = min(item.bond for item in items[1:]), items[-1]
    if last.word != "OR" or last.subject not in ("PERMISSION", "CONDITION"):
        return _by_joints(items, loosest, text)
    # A closing "or consent" stands in for all that comes before it in its clause.
    whole = [any_of([grouped(items[:-1], text), last.need])]
    if _is_plain_list(items[:-1]):
        return [*whole, any_of(item.need for item in items)]
    is_permission = last.subject == "PERMISSION"
    is_set_off = last.bond == loosest < Bond.WORD
    if is_set_off or (is_permission and loosest >= Bond.COMMA):
        return whole
    is_doubtful = loosest >= Bond.COMMA or (is_permission and loosest == Bond.SEMICOLON)
    return [*_by_joints(items, loosest, text), *(whole if is_doubtful else ())]


def _is_plain_list(items: Sequence[Item]) -> bool:
    bare = all(item.bond in (Bond.COMMA, Bond.PAUSE) and not item.word for item in items[1:])
    return len(items) > 1 and bare and all(item.names_courses for item in items)


def _by_joints(items: Sequence[Item], loosest: Bond, text: str) -> list[Requirement]:
    runs = split(items, loosest)
    parts = [grouped(run, text) for run in runs]
    written = [run[0].word for run in runs[1:]]
    # A bare mark means the word that ends its list: "A, B, or C".
    as_list = [next(filter(None, written[at:]), "AND") for at in range(len(written))]
    readings = _by_precedence(parts, as_list)
    is_simple = loosest >= Bond.COMMA and all(_is_single(run) for run in runs)
    if not is_simple:
        readings += _by_precedence(parts, [word or "AND" for word in written])
    closes_in_or = len(runs[-1]) > 1 and all(
        (item.bond, item.word) == (Bond.WORD, "OR") for item in runs[-1][1:]
    )
    if closes_in_or and _is_plain_list([*items[: -len(runs[-1]) + 1]]):
        # With 、 a list has one closing word. "A, B or C" may also mean A and one of the others.
        return [any_of(parts), *(readings if loosest == Bond.COMMA else ())]
    return readings


def _is_single(run: Sequence[Item]) -> bool:
    return all(item.word == "OR" for item in run[1:])


def _by_precedence(parts: Sequence[Requirement], joints: Sequence[str]) -> list[Requirement]:
    def chunks(at_word: str) -> list[list[Requirement]]:
        found = [[parts[0]]]
        for joint, part in zip(joints, parts[1:], strict=True):
            if joint == at_word:
                found.append([])
            found[-1].append(part)
        return found

    return [any_of(map(all_of, chunks("OR"))), all_of(map(any_of, chunks("AND")))]


def split(items: Sequence[Item], bond: Bond) -> list[list[Item]]:
    """At every joint that is this loose or looser."""
    runs = [[items[0]]]
    for item in items[1:]:
        if item.bond <= bond:
            runs.append([])
        runs[-1].append(item)
    return runs
