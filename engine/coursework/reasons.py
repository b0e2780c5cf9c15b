"""The reasons for a forecast that has seen this term's work. Pure Python."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from engine.coursework.update import Number
from engine.forecast.results import NOTICEABLE, OF_THE_COURSE, Reason
from engine.scale import Scale

LATEST = 3


class Done(NamedTuple):
    """A marked or missing piece."""

    name: str
    is_missing: bool
    share: float  # of its maximum
    pull: float


def pull(share: Number, weight: Number, mean: Number) -> Number:
    """How far a score moves a student from the class, to tell which one to name."""
    return (share - mean) * (weight + 0.01)


def reasons_after(
    earlier: Sequence[Reason],
    kept: float,
    from_scores: float,
    from_undone: float,
    pieces: Sequence[Done],
    scale: Scale,
) -> tuple[Reason, ...]:
    """Missing work is always told, and first, since it is what a student can mend."""
    missing, causes = _missing_work(pieces, from_undone), []
    if marked := [each for each in pieces if not each.is_missing]:
        shift = from_scores + (0 if missing else from_undone)
        most = (max if shift > 0 else min)(marked, key=attrgetter("pull"))
        causes.append(Reason("scores", shift, value=most.share, column=most.name))
    for each in earlier:
        if each.kind != "no_history":
            shift = each.shift * (1 if each.kind in OF_THE_COURSE else max(kept, 0))
            causes.append(
                Reason(each.kind, shift, each.course_id, each.value, each.reference, each.column)
            )
    causes.sort(key=lambda each: -abs(each.shift))
    least = max(NOTICEABLE * scale.span, (abs(from_scores) + abs(from_undone)) / 10)
    felt = [each for each in causes if abs(each.shift) >= least]
    return tuple([*missing, *felt][:3])


def _missing_work(pieces: Sequence[Done], shift: float) -> list[Reason]:
    places = [at for at, each in enumerate(pieces) if each.is_missing]
    if not places:
        return []
    among = min(max(LATEST, len(pieces) - places[0]), len(pieces))
    latest = pieces[places[-1]].name
    return [Reason("missing_work", min(shift, -1e-9), None, len(places), among, latest)]
