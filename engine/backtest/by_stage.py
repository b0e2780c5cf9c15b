"""The backtest again with past gradebooks, wound back to each stage of their terms."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from engine.coursework.gradebook import Gradebook
from engine.coursework.replay import FIGURES
from engine.coursework.stages import REPORTED, classes_of, forecast_at, lessons_from
from engine.forecast.calibration import with_margins
from engine.forecast.evaluation.measures import Measures, measure
from engine.forecast.evaluation.selection import Selection
from engine.small_groups import MIN_GROUP

MID_TERM = 0.5


@dataclass(frozen=True)
class StageScore:
    method: str
    stage: float  # the share of each course that is marked, to the nearest item
    transcript: Measures  # of the same enrolments, without this term's work
    both: Measures


def scores_by_stage(
    selection: Selection,
    mid_term: Selection | None,
    books: Sequence[Gradebook],
    method: str,
    orders: Sequence[int],
) -> Iterator[StageScore]:
    """With `mid_term`, whose timeline holds the work up to then, the method takes that work as
    inputs of its own, as SPCA does. Otherwise its forecasts are updated as at a sync."""
    timeline, scale = selection.timeline, selection.timeline.scale
    found = defaultdict(list)
    for order in orders:
        verdict = selection.verdict(method, order)
        replay = selection.replay(verdict.method)
        estimates = with_margins(replay.estimates([order]), verdict.margins, scale)
        classes = classes_of(books, timeline, estimates)
        learns = classes and not mid_term
        lessons = lessons_from(books, timeline, replay, verdict.errors) if learns else ()
        for stage in [MID_TERM] if mid_term else REPORTED:
            if (rows := forecast_at(classes, stage, lessons, scale)) is None:
                continue
            if mid_term:
                own = with_margins(
                    mid_term.replay(method).estimates([order]), verdict.margins, scale
                )
                rows = rows.assign(
                    **{
                        c: own[c].loc[rows.row.astype(int)].to_numpy()
                        for c in [*FIGURES, "answered"]
                    }
                )
            found[stage].append(
                rows.assign(prior_answered=estimates.answered.loc[rows.row.astype(int)].to_numpy())
            )
    for stage, parts in sorted(found.items()):
        rows = pd.concat(parts, ignore_index=True)
        before = rows.assign(**{c: rows[f"prior_{c}"] for c in [*FIGURES, "answered"]})
        if rows.student_id.nunique() >= MIN_GROUP:
            yield StageScore(method, stage, measure(before, scale), measure(rows, scale))
