"""Which method to serve, judged on the latest closed terms, and the ranges and risks it earns."""

from dataclasses import dataclass

import pandas as pd

from engine.forecast.calibration import fit_margins
from engine.forecast.evaluation.check import check_rounds, errors_of, loses
from engine.forecast.methods.listing import AUTO, BASELINE, DEFAULT
from engine.forecast.methods.replay import Replay, replay_of
from engine.forecast.timeline import Timeline
from engine.forecast.unenrolled import Margins


@dataclass(frozen=True)
class Verdict:
    method: str
    errors: pd.DataFrame  # as `errors_of` gives them
    margins: Margins


class Selection:
    """Keeps each method's replay, so that no term is forecast twice."""

    def __init__(self, timeline: Timeline, seed: int) -> None:
        self.timeline, self._seed = timeline, seed
        self._replays: dict[str, Replay] = {}

    def replay(self, method: str) -> Replay:
        if method not in self._replays:
            self._replays[method] = replay_of(method, self.timeline, self._seed)
        return self._replays[method]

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
