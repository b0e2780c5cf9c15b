"""What each cell of a gradebook means, and what it weighs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats
from engine.coursework.gradebook import Gradebook
from engine.coursework.work import MOST_CREDIT

MARKED, MISSING, EXCUSED, PENDING = range(4)  # places in `work.STATES`
USUAL_MAXIMA = np.array([1, 5, 10, 20, 25, 30, 40, 50, 100])
UNLISTED_PIECES = 3  # taken to be still to come, where nothing says that the list is whole


@dataclass(frozen=True)
class Marking:
    book: Gradebook
    state: NDArray[np.int_]
    out_of: Floats  # the maximum, guessed where it is not given
    weights: Floats  # by item: shares of the course, which add up to 1 at most
    guessed: bool
    listed: float  # the share of the course that the gradebook is taken to hold

    @property
    def counted(self) -> Flags:
        return np.asarray(self.state <= MISSING)

    @property
    def share(self) -> Floats:
        shares = np.where(self.state == MARKED, self.book.score / self.out_of, 0)
        return np.asarray(shares.clip(0, MOST_CREDIT))

    @property
    def own_weights(self) -> Floats:
        """What a student is excused from is spread over the rest of their course."""
        excused = self.state == EXCUSED
        left = 1 - excused @ self.weights
        return np.asarray(np.where(excused, 0, self.weights) / np.maximum(left, 1e-9)[:, None])


def marking(book: Gradebook, now: float) -> Marking:
    out_of = np.where(np.isnan(book.max_score), _guessed_maxima(book), book.max_score)
    weights, guessed = _weights(book.weights, out_of.max(axis=0))
    pieces = np.count_nonzero(weights)
    by_points = not (book.weights > 0).any()
    listed = pieces / (pieces + UNLISTED_PIECES) if by_points else 1.0
    return Marking(book, _states(book, now), out_of, weights, guessed, listed)


def _states(book: Gradebook, now: float) -> NDArray[np.int_]:
    scored = ~np.isnan(book.score) & ~book.excused
    scored &= (scored & (book.score != 0)).any(axis=0)  # a column of zeros is a placeholder
    scores = scored.sum(axis=0)
    mostly_marked = 2 * scores > (~book.excused).sum(axis=0)
    overdue = np.where(np.isnan(book.due), mostly_marked, (book.due < now) & (scores > 0))
    missing = overdue & ~book.submitted
    return np.select([book.excused, scored, missing], [EXCUSED, MARKED, MISSING], PENDING)


def _guessed_maxima(book: Gradebook) -> Floats:
    """The first usual maximum that holds every score; without a score, that of the other items."""
    top = np.fmax.reduce(book.score)
    usual = USUAL_MAXIMA[np.searchsorted(USUAL_MAXIMA, top).clip(max=len(USUAL_MAXIMA) - 1)]
    guess = np.where(top > 0, np.where(top > 110, np.ceil(top / 50) * 50, usual), np.nan)
    known = np.where(np.isnan(book.max_score[0]), guess, book.max_score[0])
    others = 100 if np.isnan(known).all() else np.fmax.reduce(known)
    return np.where(np.isnan(known), others, known)


def _weights(written: Floats, points: Floats) -> tuple[Floats, bool]:
    """Per cent, or fractions of 1. Items without one share what is left, by their points."""
    blank = np.isnan(written)
    given = np.where(blank, 0, written).clip(min=0)
    if given.max() < 1 and given.sum() < 1.01:
        given = given * 100
    if not given.any():
        shared = points * blank if blank.any() else points
        return shared / shared.sum(), True
    if given.sum() >= 99:
        return given / given.sum(), False
    if not blank.any():
        return given / 100, False
    return (given + (100 - given.sum()) * points * blank / points[blank].sum()) / 100, True
