"""How a student steers their plan. Free of heavy imports."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from engine.graduation.prospectus import Prospectus
from engine.graduation.situation import Slot

MOST_TERMS = 20  # regular ones
MOST_WISHES = 12
SUMMER_SHARE = 0.5  # of a regular term's credits

WishKind = Literal["lighter", "away", "summer", "pin", "fail"]


class Wish(NamedTuple):
    """Without a term, `lighter` and `summer` hold for every term."""

    kind: WishKind
    term: str = ""
    course: str = ""
    credits: float | None = None

    def replaces(self, other: "Wish") -> bool:
        if self.course or other.course:
            return (self.kind, self.course) == (other.kind, other.course)
        about_load = {self.kind, other.kind} <= {"lighter", "away"}
        return self.term == other.term and (about_load or self.kind == other.kind)


def latest(wishes: Sequence[Wish]) -> tuple[Wish, ...]:
    """Without those that a later one replaces."""
    numbered = enumerate(wishes, 1)
    return tuple(w for n, w in numbered if not any(later.replaces(w) for later in wishes[n:]))


def slots_of(
    prospectus: Prospectus, limit: float, wishes: Sequence[Wish], booked: Sequence[str] = ()
) -> tuple[Slot, ...]:
    """The regular terms, and the others that are asked for or `booked` already."""
    slots: list[Slot] = []
    for term in prospectus.terms:
        own = [w for w in wishes if w.kind != "fail" and w.term in ("", term.label)]
        is_wanted = any(wish.kind in ("summer", "pin") for wish in own)
        if not (term.regular or is_wanted or term.label in booked):
            continue
        room = limit if term.regular else limit * SUMMER_SHARE * is_wanted
        for wish in own:
            if wish.kind == "away":
                room = 0
            elif wish.kind == "summer" and wish.credits is not None and not term.regular:
                room = min(limit, wish.credits)
            elif wish.kind == "lighter" and wish.credits is not None:
                room = min(room, wish.credits)
        slots.append(Slot(term, room))
        if sum(slot.term.regular for slot in slots) == MOST_TERMS:
            break
    return tuple(slots)
