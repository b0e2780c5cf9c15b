"""A gradebook of this term, as the documents that are published of it."""

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from engine.arrays import Floats
from engine.coursework.gradebook import Gradebook
from engine.coursework.reading import read
from engine.coursework.reasons import Done, pull
from engine.coursework.replay import priors
from engine.coursework.sheets import Row, Sheet
from engine.coursework.states import MARKED, MISSING, Marking, marking
from engine.coursework.update import Lesson, Yardstick, updated
from engine.coursework.work import forecast_after
from engine.forecast.results import Forecast
from engine.scale import Scale


def assess(
    book: Gradebook,
    transcripts: Mapping[str, Forecast],
    lessons: Sequence[Lesson],
    scale: Scale,
    now: float,
) -> tuple[Sheet, dict[str, Forecast]]:
    """`transcripts` has a forecast for everyone enrolled. Those with work get a new one."""
    marks = marking(book, now)
    before = [transcripts.get(student) for student in book.students]
    figures = [(f.grade, f.low, f.high, f.fail_risk) if f else (0,) * 4 for f in before]
    prior, enrolled = priors(np.array(figures, float)), np.array([bool(f) for f in before])
    reading = read(marks, prior, enrolled, scale)
    evidence = reading.evidence
    after = np.transpose(updated(prior, evidence, lessons, scale)[:4]).tolist()
    causes = [evidence.marked, evidence.kept, evidence.from_scores, evidence.from_undone]
    share, means = marks.share, np.array([piece.mean for piece in reading.against.pieces])
    cells = [marks.state == MISSING, share, pull(share, marks.own_weights, means)]
    tables = (np.transpose(causes), marks.counted, *cells)
    forecasts = {}
    for student, transcript, own, why, counted, *columns in zip(
        book.students, before, after, *(each.tolist() for each in tables), strict=True
    ):
        pieces = list(map(Done._make, compress(zip(book.items, *columns, strict=True), counted)))
        if transcript and pieces:
            forecasts[student] = forecast_after(transcript, own, why, pieces, marks.guessed, scale)
    return _sheet(marks, reading.against), forecasts


def _sheet(marks: Marking, against: Yardstick) -> Sheet:
    book = marks.book
    scores = _optional(np.where(marks.state == MARKED, book.score, np.nan))
    maxima, dues = _optional(book.max_score), _optional(book.due)
    digits = (marks.state + ord("0")).astype(np.uint8)
    rows = {
        student: Row(
            states.tobytes().decode(),
            own,
            None if out_of == maxima[0] else out_of,
            None if due == dues[0] else due,
        )
        for student, states, own, out_of, due in zip(
            book.students, digits, scores, maxima, dues, strict=True
        )
    }
    guesses = zip(book.items, marks.out_of[0].tolist(), maxima[0], strict=True)
    return Sheet(
        items=tuple(book.items),
        max_scores=maxima[0],
        dues=dues[0],
        weights=tuple(marks.weights.tolist()),
        weights_guessed=marks.guessed,
        guessed_maxima={name: guess for name, guess, given in guesses if given is None},
        against=against,
        rows=rows,
    )


def _optional(cells: Floats) -> list[tuple[float | None, ...]]:
    found = cells.astype(object)
    found[np.isnan(cells)] = None
    return list(map(tuple, found.tolist()))
