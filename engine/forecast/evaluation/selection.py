"""Which method to serve, judged on the latest closed terms, and the ranges and risks it earns."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from engine.forecast.evaluation.calibration import fit_margins
from engine.forecast.evaluation.check import check_rounds, errors_of, loses
from engine.forecast.methods.blend.model import BlendReplay
from engine.forecast.methods.replay import FORECASTERS, PlainReplay, Replay
from engine.forecast.timeline import Timeline
from engine.forecast.unenrolled import Margins

AUTO, DEFAULT, BASELINE = "auto", "blend", "effects"


@dataclass(frozen=True)
class Verdict:
    method: str
    errors: pd.DataFrame  # as `errors_of` gives them
    margins: Margins


class Selection:
    """Keeps each method's replay, so that no term is forecast twice."""

    def __init__(self, timeline: Timeline, seed: int) -> None:
        self.timeline, self._seed = timeline, seed
        self._plain: dict[str, Replay] = {}

    @cached_property
    def blend(self) -> BlendReplay:
        return BlendReplay(self.timeline, self._seed)

    def replay(self, method: str) -> Replay:
        if method == DEFAULT:
            return self.blend
        if method not in self._plain:
            self._plain[method] = PlainReplay(self.timeline, FORECASTERS[method](self._seed))
        return self._plain[method]

    def errors(self, method: str, before: int) -> pd.DataFrame:
        rounds = check_rounds(self.timeline, before)
        return errors_of(self.replay(method).estimates, self.timeline, rounds)

    def verdict(self, wanted: str, before: int) -> Verdict:
        """For forecasting the term `before`, from the terms that precede it."""
        method = DEFAULT if wanted == AUTO else wanted
        errors = self.errors(method, before)
        if wanted == AUTO and loses(errors, baseline := self.errors(BASELINE, before)):
            method, errors = BASELINE, baseline
        return Verdict(method, errors, fit_margins(errors, self.timeline.scale))
