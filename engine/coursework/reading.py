"""Reads each student's work against their class."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats
from engine.coursework.states import Marking
from engine.coursework.update import (
    USUAL_SPREAD,
    Evidence,
    Piece,
    Prior,
    Sitting,
    Tally,
    Yardstick,
    beyond,
    spread_of,
    standing,
    tally,
    weigh,
)
from engine.coursework.work import prior_of, share_for, usual_forecast
from engine.scale import Scale
from engine.small_groups import MIN_GROUP

USUAL_SHARE = 0.78  # of an item's maximum, where the scale does not say
NARROWEST = 0.06  # so that a point lost on an easy quiz is not far from the class
CLASS_WIDE = 0.08  # the share of a transcript forecast's variance that is the course's level
UNCOMPARED = 0.85  # how much a score tells without a class to read it against


@dataclass(frozen=True)
class Reading:
    against: Yardstick
    evidence: Evidence
    has_work: Flags


def read(marks: Marking, prior: Prior, enrolled: Flags, scale: Scale) -> Reading:
    """`prior` has arrays by the gradebook's students, and counts where they are `enrolled`.

    Fewer than MIN_GROUP are no class to compare with, and would give each other's scores away.
    """
    counted, share = marks.counted, marks.share
    size = int(enrolled.sum())
    if size >= MIN_GROUP:
        grade = float(prior.grade[enrolled].mean())
        variance = prior.grade[enrolled].var() + (spread_of(prior, scale)[enrolled] ** 2).mean()
    else:
        usual = prior_of(usual_forecast("", "", scale))
        grade, variance = usual.grade, spread_of(usual, scale) ** 2
    expected = share_for(grade, scale) or USUAL_SHARE
    unseen = Piece(expected, USUAL_SPREAD, expected, telling=UNCOMPARED)
    pieces = _pieces(share, counted & enrolled[:, None], unseen)
    columns = (_columns(each) for each in (counted.astype(float), share, marks.own_weights))
    summed = tally(list(map(Sitting, *columns)), pieces, marks.listed)
    work, has_work = Tally(*(each + np.zeros(len(share)) for each in summed)), counted.any(axis=1)
    compared = work.standing[has_work & enrolled]
    has_class = any(piece is not unseen for piece in pieces)
    against = Yardstick(
        pieces=pieces,
        grade=grade,
        spread=float(variance**0.5),
        shared=CLASS_WIDE + 1 / max(size, MIN_GROUP),
        width=max(float(compared.std()), 1.0) if has_class else 1.0,
        listed=marks.listed,
        in_points=share_for(grade, scale) is not None,
        is_exact=not (marks.guessed or np.isnan(marks.book.max_score[:, marks.weights > 0]).any()),
    )
    return Reading(against, weigh(prior, work, against, scale), np.asarray(has_work))


def _pieces(share: Floats, counted: Flags, unseen: Piece) -> tuple[Piece, ...]:
    done = counted & (share > 0)
    mean, spread = _moments(share, done)
    spread = np.maximum(spread, NARROWEST)
    centre, telling = _moments(standing(share, mean, spread), counted)
    columns = [mean, spread, _moments(share, counted)[0], centre, np.minimum(telling, 1)]
    columns.append(_moments(beyond(share, mean, spread), counted)[0])
    known = (counted.sum(axis=0) >= MIN_GROUP) & done.any(axis=0)
    rows = zip(np.transpose(columns).round(6).tolist(), known, strict=True)
    return tuple(Piece(*row) if is_known else unseen for row, is_known in rows)


def _moments(values: Floats, among: Flags) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation."""
    count = np.maximum(among.sum(axis=0), 1)
    mean = (values * among).sum(axis=0) / count
    return mean, np.sqrt(((values - mean) ** 2 * among).sum(axis=0) / count)


def _columns(table: Floats) -> list[Floats | float]:
    """One number where a column is the same for all, which is many times quicker to add up."""
    alike = (table == table[0]).all(axis=0)
    return [float(each[0]) if same else each for each, same in zip(table.T, alike, strict=True)]
