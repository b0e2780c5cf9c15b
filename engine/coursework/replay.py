"""Finished gradebooks, wound back to what they held earlier in their terms."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd

from engine.arrays import Flags, Floats
from engine.coursework.gradebook import Gradebook
from engine.coursework.reading import read
from engine.coursework.states import Marking, marking
from engine.coursework.update import Evidence, Prior
from engine.scale import Scale

FIGURES = ["forecast", "low", "high", "fail_risk"]
# Such a column grows all term, so its last value was not known earlier.
RUNNING = re.compile(r"attend|particip|出勤|出席|考勤|平时|平時|参与|參與", re.IGNORECASE)


@dataclass(frozen=True)
class PastClass:
    """sittings: by the gradebook's students; FIGURES from the transcript on the term's eve, grade
    and failed. All are NaN for someone who was not enrolled, and the last two without a mark.
    stand_in is NaN unless the FIGURES are no real forecast."""

    book: Gradebook
    sittings: pd.DataFrame

    @cached_property
    def figures(self) -> Floats:
        return np.asarray(self.sittings[FIGURES], float)


@dataclass(frozen=True)
class Replayed:
    """The graded students who had work by one stage; arrays in the order of `sittings`."""

    sittings: pd.DataFrame
    prior: Prior
    evidence: Evidence


def past_classes(
    books: Iterable[Gradebook], sittings: pd.DataFrame, most: int | None
) -> list[PastClass]:
    """`sittings` also has student_id, term and course_id. Over `most`, an even sample is taken."""
    offerings = sittings.groupby(["term", "course_id"]).indices
    known = [book for book in books if (book.term, book.course_id) in offerings]
    found = []
    for book in known[:: math.ceil(len(known) / most) if most and known else 1]:
        own = sittings.iloc[offerings[book.term, book.course_id]].drop_duplicates("student_id")
        found.append(PastClass(book, own.set_index("student_id").reindex(book.students)))
    return found


def priors(figures: Floats) -> Prior:
    """From a row of FIGURES for each student."""
    grade, low, high, risk = np.nan_to_num(figures).T
    risk = risk.clip(1e-6, 1 - 1e-6)
    return Prior(grade, low, high, risk, np.log(risk / (1 - risk)))


def replay(classes: Sequence[PastClass], stage: float, scale: Scale) -> Replayed | None:
    readings = [
        read(wound_back(c.book, stage), priors(c.figures), ~np.isnan(c.figures[:, 0]), scale)
        for c in classes
    ]
    if not readings:
        return None
    sittings = pd.concat([each.sittings for each in classes]).reset_index()
    wanted = np.hstack([each.has_work for each in readings]) & sittings.grade.notna().to_numpy()
    if not wanted.any():
        return None
    fields = zip(*(each.evidence for each in readings), strict=True)
    evidence = Evidence(*(np.concatenate(each, axis=-1)[..., wanted] for each in fields))
    sittings = sittings[wanted]
    return Replayed(sittings, priors(np.asarray(sittings[FIGURES], float)), evidence)


def wound_back(book: Gradebook, stage: float) -> Marking:
    return marking(book.without(~known_by(marking(book, np.inf), stage)), np.inf)


def known_by(finished: Marking, stage: float) -> Flags:
    """The items of the first `stage` of the course, by weight, to the nearest item."""
    order = np.argsort(_times(finished), kind="stable")
    weights = finished.weights[order] * finished.listed
    known = np.zeros(len(order), bool)
    known[order] = np.cumsum(weights) - weights / 2 <= stage
    known[order[-1]] &= not weights[-1] or weights.sum() < 0.99  # with it, the grade is known
    return known


def _times(finished: Marking) -> Floats:
    """A gradebook without dates that lists quizzes, then labs, then exams had each kind spread
    over the term. Any other is in the order of time."""
    book = finished.book
    times = np.arange(1, len(book.items) + 1) / len(book.items)
    undated = np.asarray(np.isnan(book.due).all(axis=0))
    running = undated & np.array([bool(RUNNING.search(name)) for name in book.items])
    places = np.flatnonzero((finished.weights > 0) & ~running)
    stems = [re.sub(r"\d+.*|[一二三四五六七八九十]+", "#", book.items[at]) for at in places]
    repeated = Counter(stems)
    kinds = [stem if repeated[stem] > 1 else "" for stem in stems]
    runs = [kind for kind, _ in groupby(kinds) if kind]
    if undated[places].all() and len(runs) == len(set(runs)):
        seen, sizes = Counter[str](), Counter(kinds)
        times[:] = np.nan
        for at, kind in zip(places, kinds, strict=True):
            seen[kind] += 1
            times[at] = seen[kind] / (sizes[kind] + 0.5 * bool(kind))
        times = pd.Series(times).ffill().fillna(0).to_numpy()
    return np.where(running, 2.0, times)
