"""The latest closed terms, forecast again in order by every method, each from the terms before."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd
from threadpoolctl import threadpool_limits

from engine.academic.university import University
from engine.backtest.by_stage import MID_TERM, StageScore, scores_by_stage
from engine.coursework.gradebook import gradebooks
from engine.coursework.summaries import with_coursework
from engine.electives.evaluation import RankEvaluation, evaluate_rank_models
from engine.forecast.calibration import with_margins
from engine.forecast.evaluation.measures import Measures, measure
from engine.forecast.evaluation.selection import Selection
from engine.forecast.methods.listing import AUTO, METHODS
from engine.forecast.methods.spca.explanation import SpcaExplanation
from engine.forecast.methods.spca.model import Spca
from engine.forecast.timeline import Timeline, timeline_of
from engine.scale import Scale
from engine.small_groups import MIN_GROUP

TREES, TREES_TRIED = 3, 12


@dataclass(frozen=True)
class Score:
    method: str
    served: tuple[str, ...]  # term by term; it differs from `method` for auto only
    overall: Measures
    by: dict[str, dict[str, Measures]]  # by term, program and each audited column


@dataclass(frozen=True)
class Backtest:
    terms: tuple[str, ...]
    students: int
    scores: tuple[Score, ...]
    rank: RankEvaluation
    trees: tuple[SpcaExplanation, ...]  # for the largest courses of the last term
    stages: tuple[StageScore, ...] = ()


@threadpool_limits.wrap(limits=1)  # type: ignore[untyped-decorator]
def backtest(
    university: University,
    methods: Sequence[str] = (AUTO,),
    *,
    terms: int = 3,
    groups: Mapping[str, pd.Series] | None = None,
    activity_columns: Sequence[str] = (),
    coursework: pd.DataFrame | None = None,
    seed: int = 0,
    progress: Callable[[str, float], None] = lambda stage, done: None,
) -> Backtest | None:
    """None without two closed terms. `groups` holds each audited column's values by student."""
    timeline = timeline_of(university, activity_columns)
    orders = list(timeline.mark_counts)[1:][-terms:]
    if not orders:
        return None
    books = [] if coursework is None else list(gradebooks(coursework, university.final_codes))
    readers = [name for name in methods if name != AUTO and METHODS[name].reads_coursework]
    mid_term = Selection(with_coursework(timeline, books if readers else [], MID_TERM), seed)
    timeline = replace(mid_term.timeline, so_far=None)
    selection, labels = Selection(timeline, seed), university.terms.term
    tested = timeline.marks[timeline.marks.order.isin(orders)]
    keys = {"term": tested.order.map(labels), "program": tested.program}
    keys |= {name: tested.student_id.map(values) for name, values in (groups or {}).items()}
    scores, stages = [], list[StageScore]()
    for at, method in enumerate(methods):
        served, made = [], []
        for step, order in enumerate(orders):
            progress(f"{method}, {labels[order]}", (at + step / len(orders)) / (len(methods) + 1))
            verdict = selection.verdict(method, order)
            estimates = selection.replay(verdict.method).estimates([order])
            served.append(verdict.method)
            made.append(with_margins(estimates, verdict.margins, timeline.scale))
        rows = tested.join(pd.concat(made))
        by = {name: _by_group(rows, key, timeline.scale) for name, key in keys.items()}
        scores.append(Score(method, tuple(served), measure(rows, timeline.scale), by))
        if books and (at == 0 or method in readers):
            own = mid_term if method in readers else None
            stages += scores_by_stage(selection, own, books, method, orders)
    progress("Rank models", len(methods) / (len(methods) + 1))
    return Backtest(
        terms=tuple(labels[orders]),
        students=tested.student_id.nunique(),
        scores=tuple(scores),
        rank=evaluate_rank_models(university, seed),
        trees=_trees(mid_term.timeline, orders[-1], seed) if "spca" in methods else (),
        stages=tuple(stages),
    )


def _by_group(rows: pd.DataFrame, key: pd.Series, scale: Scale) -> dict[str, Measures]:
    return {
        str(value): measure(own, scale)
        for value, own in rows.groupby(key.fillna(""), sort=False)
        if own.student_id.nunique() >= MIN_GROUP
    }


def _trees(timeline: Timeline, order: int, seed: int) -> tuple[SpcaExplanation, ...]:
    history, found = timeline.before(order), []
    largest = timeline.forecast_at(order).value_counts(["program", "course_id"]).index
    for program, course_id in largest[:TREES_TRIED]:
        if tree := Spca(seed=seed).explain(history, program, course_id):
            found.append(tree)
        if len(found) == TREES:
            break
    return tuple(found)
