"""Generalised least squares on core marks, allowing for how a student's terms hang together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import nnls
from scipy.sparse.linalg import splu

from engine.arrays import Floats, Ints, indicators

STAGES = 16
FIXED = 1000.0  # a variance of ability so large that students are compared with themselves alone
NOISE_FLOOR = 0.01
RIDGE = 1e-3  # settles what the data cannot, such as a stage that coincides with a course


class Marks:
    """First marks in core courses. A slot is one student's term.

    `rows` has student, course, order, study_term, and `load`: the courses taken in that term.
    """

    def __init__(self, rows: pd.DataFrame) -> None:
        by_slot = rows.groupby(["student", "order"], as_index=False)
        self.slot: Ints = by_slot.ngroup().to_numpy()
        self.slots = by_slot[["study_term", "load"]].first()
        self.size = np.bincount(self.slot)
        self.student = pd.factorize(self.slots.student)[0]
        self.stage = self.slots.study_term.clip(0, STAGES - 1).to_numpy()
        self.sitting: Ints = rows.groupby(["course", "order"]).ngroup().to_numpy()
        self.course = pd.factorize(rows.course)[0]
        self.to_slots = sparse.diags_array(1 / self.size) @ indicators(self.slot).T
        # What is allowed for in every fit: each course in each term, the stage of study, the load.
        of_slot = sparse.hstack([indicators(self.stage), self.slots[["load"]].to_numpy(float)])
        self.controls = sparse.hstack(
            [indicators(self.sitting), of_slot.tocsr()[self.slot]]
        ).tocsr()

    def covariance(self, residuals: Floats) -> "Covariance":
        """By matching moments: lasting ability, slow drift, own trajectory, and one term's form."""
        means = self.to_slots @ residuals
        spare = len(residuals) - len(means)
        noise = max(((residuals - means[self.slot]) ** 2).sum() / max(spare, 1), NOISE_FLOOR)
        place = (self.student, self.stage)
        shape = (self.student.max() + 1, STAGES)
        weights = sparse.csr_array((self.size.astype(float), place), shape).toarray()
        seen = weights > 0
        sums = sparse.csr_array((means * self.size, place), shape).toarray()
        table, weights = sums / np.maximum(weights, 1), np.maximum(weights, 1)
        products = table.T @ table - np.diag((noise * seen / weights).sum(axis=0))
        counts = seen.T.astype(float) @ seen
        shapes = _shapes(int(self.stage.max()))
        root = np.sqrt(counts)
        design = np.column_stack([(each * root).ravel() for each in (np.eye(STAGES), *shapes)])
        form, *parts = nnls(design, (products / np.maximum(root, 1)).ravel())[0]
        return Covariance(float(noise), float(form), np.tensordot(parts, shapes, 1))

    def precision(self, covariance: "Covariance", ability: float) -> sparse.csr_array:
        """Of the slots' means: a block for each student, inverted together where sizes agree."""
        lengths = np.bincount(self.student)
        starts = np.cumsum(lengths) - lengths
        values, rows, columns = [], [], []
        for length in np.unique(lengths):
            slots = starts[lengths == length][:, None] + np.arange(length)
            stages = self.stage[slots]
            blocks = covariance.lasting[stages[:, :, None], stages[:, None, :]] + ability
            own = covariance.form + covariance.noise / self.size[slots]
            values.append(np.linalg.inv(blocks + own[:, :, None] * np.eye(length)).ravel())
            rows.append(np.repeat(slots, length, axis=1).ravel())
            columns.append(np.tile(slots, length).ravel())
        places = np.concatenate(rows), np.concatenate(columns)
        return sparse.csr_array((np.concatenate(values), places))


@dataclass(frozen=True)
class Covariance:
    noise: float  # of one mark
    form: float  # shared by the marks of one term
    lasting: Floats  # between stages of study


class Regression:
    """Of marks on `design`, which has a row per slot, with the controls partialled out.

    With `within`, students have fixed effects. Without, each term is in effect compared with what
    the student's earlier marks predicted.
    """

    def __init__(
        self, marks: Marks, values: Floats, design: sparse.csr_array, covariance: Covariance,
        *, within: bool,
    ) -> None:  # fmt: skip
        self.marks, self.values, self.design, self.noise = marks, values, design, covariance.noise
        self.precision = marks.precision(covariance, FIXED if within else 0.0)
        controls, of_slots = marks.controls, marks.to_slots @ marks.controls
        between = self.precision - sparse.diags_array(marks.size / self.noise)
        own = controls.T @ controls / self.noise + of_slots.T @ (between @ of_slots)
        ridge = RIDGE * sparse.eye_array(own.shape[0])
        self._solver = splu((own + ridge).tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0)
        weighted = self.precision @ design
        cross = (of_slots.T @ weighted).toarray()
        self._projection = self._solver.solve(cross)
        self._control_score = controls.T @ self._weighted(values)
        self.information: Floats = (design.T @ weighted).toarray() - cross.T @ self._projection
        self.score: Floats = weighted.T @ (marks.to_slots @ values)
        self.score -= self._projection.T @ self._control_score

    def controlled(self, weights: Floats) -> Floats:
        """What the controls account for in each mark, given the design's weights."""
        found = self._solver.solve(self._control_score) - self._projection @ weights
        return np.asarray(self.marks.controls @ found)

    def residuals(self, weights: Floats) -> Floats:
        fitted = self.controlled(weights) + (self.design @ weights)[self.marks.slot]
        return np.asarray(self.values - fitted)

    def clustered_variance(self, weights: Floats, contrasts: Floats) -> Floats:
        """Of `score @ contrasts`, from each student's own contribution, assuming no covariance."""
        marks, weighted = self.marks, self._weighted(self.residuals(weights))
        by_student = indicators(marks.student[marks.slot]).T @ sparse.diags_array(weighted)
        of_design = (by_student @ indicators(marks.slot)) @ self.design
        shares = of_design @ contrasts - (by_student @ marks.controls) @ (
            self._projection @ contrasts
        )
        return np.asarray((shares**2).sum(axis=0))

    def _weighted(self, values: Floats) -> Floats:
        means = self.marks.to_slots @ values
        spread = (values - means[self.marks.slot]) / self.noise
        return np.asarray(spread + self.marks.to_slots.T @ (self.precision @ means))


def _shapes(last: int) -> Floats:
    """Covariances between stages, any positive mix of which is one too."""
    stage = np.arange(STAGES, dtype=float)
    apart, to_go = np.abs(stage[:, None] - stage), last - stage
    fading = [rate**apart for rate in (1.0, 0.85, 0.5)]
    trends = [np.outer(stage, stage), np.outer(to_go, to_go)]
    trends.append(np.outer(stage - last / 2, stage - last / 2))
    return np.array([*fading, np.minimum(stage[:, None], stage), *trends])
