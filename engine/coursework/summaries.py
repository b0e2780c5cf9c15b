"""Coursework as inputs of SPCA: each enrolment's average, and its share of missing work."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.coursework.gradebook import Gradebook
from engine.coursework.replay import wound_back
from engine.coursework.states import MISSING, marking
from engine.forecast.timeline import Timeline

KEYS = ["student_id", "term", "course_id"]
INPUTS = ["coursework average", "coursework missing"]


def with_coursework(
    timeline: Timeline, books: Sequence[Gradebook], stage: float | None = None
) -> Timeline:
    """With a `stage`, every term's work up to then is known too."""
    if not books:
        return timeline
    so_far = None if stage is None else timeline.ordered(summaries(books, stage))
    return replace(timeline, coursework=timeline.ordered(summaries(books)), so_far=so_far)


def summaries(books: Iterable[Gradebook], stage: float | None = None) -> pd.DataFrame:
    """KEYS and INPUTS, in per cent; of finished gradebooks, or as they stood at a stage."""
    found = []
    for book in books:
        marks = marking(book, np.inf) if stage is None else wound_back(book, stage)
        weights = marks.counted * (marks.weights + 1e-6)
        whole = weights.sum(axis=1)
        average, missing = (
            (weights * each).sum(axis=1) for each in (marks.share, marks.state == MISSING)
        )
        found += [
            (student, book.term, book.course_id, 100 * earned / total, 100 * lost / total)
            for student, earned, lost, total in zip(
                book.students, average, missing, whole, strict=True
            )
            if total
        ]
    return pd.DataFrame(found, columns=[*KEYS, *INPUTS])
