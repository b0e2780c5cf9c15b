"""A synthetic university with a known truth, for the demo, the tests and the benchmarks."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bot.demo.curriculum import Program, programs
from bot.demo.design import DEMO, Design
from bot.demo.exports import Registry
from bot.demo.simulation import Simulation
from bot.demo.truth import Truth, planted_electives, planted_relations

FILES = ("grades", "roster", "students", "courses", "offerings", "staff", "activity")
LEVELS = {"core": 72.5, "general": 78.0, "elective": 76.0}
LENIENCY = 8.0


@dataclass(frozen=True)
class SyntheticUniversity:
    """Tidy frames. `grades` has the closed terms, its `grade` as text: 0 to 100, or W."""

    design: Design
    grades: pd.DataFrame
    roster: pd.DataFrame
    students: pd.DataFrame
    courses: pd.DataFrame
    offerings: pd.DataFrame
    staff: pd.DataFrame
    activity: pd.DataFrame
    truth: Truth

    @property
    def current_term(self) -> str:
        return self.design.term(self.design.now)

    @property
    def coming_term(self) -> str:
        return self.design.term(self.design.now + 1)

    def write(self, folder: Path) -> list[Path]:
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"{name}.csv" for name in FILES]
        for path in paths:
            getattr(self, path.stem).to_csv(path, index=False, lineterminator="\n")
        return paths


def generate(design: Design = DEMO, *, seed: int = 0, **changes: Any) -> SyntheticUniversity:
    """`changes` replace fields of the design, as in `generate(STUDY, seed=3, effect=0)`."""
    design = replace(design, **changes)
    rng = np.random.default_rng(seed)
    taught = programs(design)
    levels = _levels(taught, rng)
    registries = [
        Registry(number, program, design, Simulation(program, design, levels, rng))
        for number, program in enumerate(taught)
    ]
    sittings = _join([registry.sittings() for registry in registries])
    is_open = sittings["term"] == design.term(design.now)
    tidy = sittings.drop(columns=["mark", "expected"])
    students = _join([registry.students() for registry in registries])
    courses = _join([registry.courses() for registry in registries])
    ability = np.concatenate([registry.run.entry_ability for registry in registries])
    current = sittings.loc[is_open, ["student_id", "course_id", "expected", "mark"]]
    links, subjects = design.link != 0, design.aptitude != 0
    return SyntheticUniversity(
        design=design,
        grades=tidy[~is_open].reset_index(drop=True),
        roster=tidy[is_open].drop(columns="grade").reset_index(drop=True),
        students=students,
        courses=courses.drop_duplicates("course_id", ignore_index=True),
        offerings=_join([registry.offerings() for registry in registries]),
        staff=_join([registry.staff() for registry in registries]),
        activity=_join([registry.activity() for registry in registries]),
        truth=Truth(
            electives=_join([planted_electives(program) for program in taught]),
            related=_join([planted_relations(p, links=links, subjects=subjects) for p in taught]),
            students=students[["student_id"]].assign(ability=ability),
            current=current.rename(columns={"mark": "grade"}).reset_index(drop=True),
        ),
    )


def _levels(taught: list[Program], rng: np.random.Generator) -> dict[str, float]:
    """The mark that an average student can expect in each course. Maths is marked harder."""
    return {
        course.course_id: LEVELS[course.category]
        + LENIENCY * (course.kind == "lenient")
        - 2.0 * (course.subject == "maths")
        + rng.normal(0, 2.0)
        for program in taught
        for course in program.courses
    }


def _join(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, ignore_index=True)
