"""Everything that a sync publishes about electives."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.arrays import Ints
from engine.electives.choices import Choices, recency
from engine.electives.effects import estimate_effects
from engine.electives.overlap import Overlap
from engine.electives.preferences import Preferences
from engine.electives.thesis.fitting import fit_rank_model
from engine.electives.thesis.panel import elective_features, student_years
from engine.electives.thesis.rank_model import Form
from engine.planning.catalogue import coming_order, read_courses
from engine.planning.documents import Course, Elective, ProgramElectives, StudentPosition
from engine.planning.history import ProgramHistory, histories, numbered
from engine.planning.loads import full_load
from engine.planning.positions import Positions
from engine.planning.results import ElectiveEffect
from engine.university import University

FORMS: dict[str, Form] = {
    "effects": "credits",
    "linear": "linear",
    "nonlinear": "nonlinear",
    "network": "network",
}
LARGE = 0.9  # the quantile that makes a large elective


@dataclass(frozen=True)
class TrainedElectives:
    programs: dict[str, ProgramElectives]
    positions: dict[str, StudentPosition]
    effects: tuple[ElectiveEffect, ...]


def train_electives(
    university: University, *, method: str = "effects", seed: int = 0
) -> TrainedElectives:
    rows = numbered(university)
    courses = read_courses(university, rows)
    students = Positions(university, rows, courses)
    programs: dict[str, ProgramElectives] = {}
    positions: dict[str, StudentPosition] = {}
    effects: list[ElectiveEffect] = []
    for history in histories(university, rows):
        training = _Training(university, history, courses)
        programs[history.program] = training.document(FORMS[method], seed)
        weights = recency(history, training.coming, university.courses.index)
        for student_id, position in students.of(history):
            own = weights[university.students.index.get_loc(student_id)]
            positions[student_id] = replace(position, recency=own)
        effects += training.effect_rows()
    return TrainedElectives(programs, positions, tuple(effects))


class _Training:
    def __init__(
        self, university: University, history: ProgramHistory, courses: dict[str, Course]
    ) -> None:
        self.history, self.courses, self.ids = history, courses, university.courses.index
        self.coming = coming_order(university)
        self.timetabled = bool((university.offerings.term == university.coming_term).any())
        self.features = elective_features(history)
        self.effects = estimate_effects(history, self.features)
        listed, free = history.courses_in("elective"), history.courses_in("free")
        self.own: Ints = listed if len(listed) else free
        self.outside: Ints = np.setdiff1d(free, self.own)
        # Another programme's required courses are open only if this one's students do take them.
        curriculum = university.curriculum
        optional = curriculum.course_id[curriculum.category.isin(["elective", "free"])]
        bound = curriculum.course_id[curriculum.category.isin(["core", "general"])]
        not_open = {*bound, *self.ids[self.own]}
        others = (set(optional) - not_open) | {*self.ids[self.outside]}
        unclaimed = set(self.ids) - set(curriculum.course_id)
        self.others = tuple(sorted(c for c in others | unclaimed if courses[c].offered))

    def document(self, form: Form, seed: int) -> ProgramElectives:
        history, known = self.history, np.concatenate([self.own, self.outside])
        preferences = Preferences(Choices(history, known), self.coming, timetabled=self.timetabled)
        electives = dict(zip(self.ids[known], self._electives(preferences), strict=True))
        rows = history.rows[~history.rows.resit]
        sizes = [self.courses[course].credits for course in self.ids[self.own]]
        choices = self.ids[rows.course[rows.course.isin(self.own)].to_numpy()].value_counts()
        usual = sum(electives[course].effect * count for course, count in choices.items())
        spread = history.ranks.drop_duplicates("student", keep="last").core_average.std()
        years = student_years(history, self.features)
        return ProgramElectives(
            program=history.program,
            courses=self.courses,
            electives={course: electives[course] for course in self.ids[self.own]},
            outside={course: electives[course] for course in self.ids[self.outside]},
            other_departments=self.others,
            leads=preferences.leads(self.ids),
            full_load=full_load(history),
            elective_credits=_large(sizes),
            core_spread=float(np.nan_to_num(spread)),
            usual_effect=float(usual / max(choices.sum(), 1)),
            rank_model=fit_rank_model(years, form, history.terms_a_year, seed),
            published=form != "credits",
            seed=seed,
            lift_weight=preferences.lift_weight,
            ties=preferences.ties(self.ids),
        )

    def _electives(self, preferences: Preferences) -> list[Elective]:
        courses, overlap = preferences.choices.courses, Overlap(preferences.choices, self.ids)
        effects = self.effects.reindex(courses).itertuples()
        features = self.features.reindex(courses).fillna(0).to_numpy().tolist()
        timings = preferences.timing().round(4).tolist()
        uncrowded, found = preferences.uncrowded().round(4).tolist(), []
        for column, (row, stages) in enumerate(
            zip(effects, preferences.usual_stages(), strict=True)
        ):
            evidence = Elective(lean=round(_number(row.lean) or 0.0, 3))
            if row.verdict in ("helps", "hurts"):
                evidence = Elective(row.verdict, row.effect, row.error)
            if evidence != Elective():
                evidence = replace(evidence, takers=overlap.takers(column))
            found.append(
                replace(
                    evidence,
                    timing=tuple(timings[column]),
                    features=tuple(features[column]),
                    uncrowded=uncrowded[column],
                    usual_stages=stages,
                )
            )
        return found

    def effect_rows(self) -> list[ElectiveEffect]:
        return [
            ElectiveEffect(
                self.history.program,
                self.ids[row.Index],
                int(_number(row.students) or 0),
                _number(row.effect),
                _number(row.low),
                _number(row.high),
                "no_evidence" if pd.isna(row.verdict) else row.verdict,
                _number(row.placebo),
            )
            for row in self.effects.reindex(self.own).itertuples()
        ]


def _large(values: list[float]) -> float:
    return float(np.quantile(values, LARGE, method="higher")) if values else 0.0


def _number(value: float) -> float | None:
    return None if pd.isna(value) else float(value)
