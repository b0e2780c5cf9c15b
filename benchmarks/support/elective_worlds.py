"""A second synthetic programme, built unlike the demo's, with a switch for each trap."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.support.universities import university_from

TERMS, COHORTS = 8, 7
NOW = 2 * (COHORTS - 1)
SLOTS = [
    f"{day} {hour:02}:00-{hour + 2}:00"
    for hour in range(8, 18, 2)
    for day in ("Mon", "Tue", "Wed", "Thu", "Fri")
]
TRAPS = (
    ["able"] * 4 + ["lucky", "unlucky", "high_average", "low_average"] + ["lenient", "popular"] * 2
)


@dataclass(frozen=True)
class Forces:
    """Marks are percentages."""

    students: int = 1300
    effect: float = 2.5  # of five electives, on each later core course
    harmful: int = 0  # how many have the opposite effect
    kinds: tuple[str, ...] = tuple(TRAPS)  # what draws students to the others, then nothing
    helpful_kinds: tuple[str, ...] = ("plain",) * 5  # what draws students to the helpful ones
    electives: int = 24
    picks: tuple[int, ...] = (0, 0, 1, 1, 1, 1, 1, 1)  # in each term of study
    skipping: float = 0.0  # the chance of taking none in a term, for an average student
    one_season: bool = False  # each elective runs in one season only
    noise: float = 7.0  # of one mark
    form: float = 2.0  # the spread of a term's luck
    lasting_form: float = 0.0  # how much of it carries into the next term
    slopes: float = 0.0  # the spread of students' own trends, in points a term
    fanning: float = 0.0  # how much more the last core courses depend on ability than the first
    same_term: float = 0.0  # the share of the effect that is felt in the elective's own term
    dropout: float = 0.05  # after each failed course
    step: float = 1.0  # marks are rounded to this


@dataclass(frozen=True)
class Simulated:
    grades: pd.DataFrame
    students: pd.DataFrame
    courses: pd.DataFrame
    offerings: pd.DataFrame
    truth: pd.DataFrame  # course_id, kind, effect

    def university(self):
        frames = {name: getattr(self, name) for name in ("students", "courses", "offerings")}
        return university_from(self.grades, **frames)


def label(order):
    return f"{2020 + order // 2}-{order % 2 + 1}"


def simulate(forces, seed=0):
    rng = np.random.default_rng(seed)
    truth = _truth(forces, rng)
    cohort = np.arange(forces.students) % COHORTS
    grades, left = _Cohorts(forces, truth, cohort, rng).study()
    status = np.where(left | (2 * cohort + TERMS <= NOW), "left", "active")
    students = pd.DataFrame(
        {
            "student_id": range(len(cohort)),
            "program": "P",
            "cohort": 2020 + cohort,
            "status": status,
        }
    )
    return Simulated(grades, students, _courses(truth, rng), _offerings(forces, truth, rng), truth)


def _truth(forces, rng):
    kinds = [*forces.helpful_kinds, *["plain"] * forces.harmful, *forces.kinds]
    signs = [1] * len(forces.helpful_kinds) + [-1] * forces.harmful
    truth = pd.DataFrame({"kind": pd.Series(kinds), "effect": forces.effect * pd.Series(signs)})
    truth = truth.reindex(range(forces.electives)).fillna({"kind": "plain", "effect": 0.0})
    ids = [f"E{number:03}" for number in rng.permutation(forces.electives)]
    return truth.assign(course_id=ids, season=truth.index % 2)


def _core(term):
    return [f"C{term}{number}" for number in range(3)]


def _courses(truth, rng):
    core = [course for term in range(TERMS) for course in _core(term)]
    needs = rng.choice(["", "", "", "C00", "C01 and (C10 or C11)", "C20 or C21"], len(truth))
    frames = [
        pd.DataFrame({"course_id": core, "category": "core", "credits": 4, "prerequisites": ""}),
        truth[["course_id"]].assign(
            category="elective", credits=rng.integers(2, 5, len(truth)), prerequisites=needs
        ),
    ]
    return pd.concat(frames).assign(program="P")


def _offerings(forces, truth, rng):
    season = (NOW + 1) % 2
    core = [course for term in range(season, TERMS, 2) for course in _core(term)]
    rows = [(course, "1", SLOTS[place]) for place, course in enumerate(core)]
    for course in truth.course_id[(truth.season == season) | (not forces.one_season)]:
        times = rng.choice(SLOTS, rng.integers(1, 3), replace=False)
        rows += [(course, str(section), time) for section, time in enumerate(times)]
    return pd.DataFrame(rows, columns=["course_id", "section", "schedule"]).assign(
        term=label(NOW + 1)
    )


class _Cohorts:
    def __init__(self, forces, truth, cohort, rng):
        self.forces, self.truth, self.cohort, self.rng = forces, truth, cohort, rng
        self.size = size = len(cohort)
        self.ability, self.slope = rng.normal(size=(2, size))
        self.taken = np.zeros((size, len(truth)), dtype=bool)
        self.left = np.zeros(size, dtype=bool)
        self.results, self.rows, self.failed = [], [], {}

    def study(self):
        forces, form = self.forces, np.zeros(self.size)
        for term in range(TERMS):
            order = 2 * self.cohort + term
            present = ~self.left & (order <= NOW)
            chosen = self._choose(term) & present[:, None]
            form = forces.lasting_form * form + self.rng.normal(0, forces.form, self.size)
            level = form + forces.slopes * self.slope * term
            gain = (self.taken + forces.same_term * chosen) @ self.truth.effect.to_numpy()
            ability = 8 * self.ability * (1 + forces.fanning * (term / (TERMS - 1) - 0.5))
            marks = [self._sit(c, present, order, 70 + ability + level + gain) for c in _core(term)]
            for course, mark in zip(_core(term), marks, strict=True):
                self.failed[course] = mark < 60
            for course in _core(term - 2) if term >= 2 else ():
                self._sit(course, present & self.failed[course], order, 78 + ability + level + gain)
            for j, row in enumerate(self.truth.itertuples()):
                usual = 74 + 10 * (row.kind == "lenient")
                self._sit(row.course_id, chosen[:, j], order, usual + 8 * self.ability + level)
            self.taken |= chosen
            self.results.append(np.mean(marks, axis=0))
            fails = (np.array(marks) < 60).sum(axis=0)
            self.left |= (self.rng.random(self.size) < forces.dropout * fails) & (order < NOW)
        return pd.concat(self.rows), self.left

    def _choose(self, term):
        forces, chosen = self.forces, np.zeros_like(self.taken)
        last, average = (
            (_standard(self.results[-1]), _standard(np.mean(self.results, axis=0)))
            if term
            else (0, 0)
        )
        pulls = {
            "able": 1.2 * self.ability - 0.5,
            "weak": -1.2 * self.ability - 0.5,
            "lucky": 1.2 * last - 0.5,
            "unlucky": -1.2 * last - 0.5,
            "high_average": 1.2 * average - 0.5,
            "low_average": -1.2 * average - 0.5,
            "able_but_unlucky": 2 * self.ability - 1.5 * last - 0.5,
            "rising": self.slope - 0.4,
            "lenient": 0.8 - 0.3 * self.ability,
            "popular": 1.0,
            "plain": 0.0,
        }
        liking = np.column_stack([pulls[kind] + np.zeros(self.size) for kind in self.truth.kind])
        liking += self.rng.gumbel(size=liking.shape)
        liking[self.taken | (forces.one_season & (self.truth.season != term % 2)).to_numpy()] = -99
        best = np.argsort(-liking, axis=1)[:, : forces.picks[term]]
        np.put_along_axis(chosen, best, True, axis=1)
        return chosen & (self.rng.random(self.size) >= forces.skipping * (1 - last / 2))[:, None]

    def _sit(self, course, sitting, order, expected):
        shift = self.rng.normal(0, 2) + self.rng.normal(0, 1.5, NOW + TERMS)[order]
        marks = expected + shift + self.rng.normal(0, self.forces.noise, self.size)
        marks = (np.round(marks / self.forces.step) * self.forces.step).clip(0, 100)
        who = np.flatnonzero(sitting)
        columns = {"student_id": who, "term": [label(each) for each in order[who]]}
        grade = np.where(order < NOW, marks, np.nan)[who]
        self.rows.append(pd.DataFrame({**columns, "course_id": course, "grade": grade}))
        return marks


def _standard(values):
    return (values - values.mean()) / values.std()


def from_demo(synthetic):
    """The demo's university, in the same shape."""
    grades = pd.concat([synthetic.grades, synthetic.roster], ignore_index=True)
    withdrawn = grades.grade == "W"
    grades = grades.assign(
        outcome=np.where(withdrawn, "withdrawn", ""),
        grade=pd.to_numeric(grades.grade.mask(withdrawn)),
    )
    status = synthetic.students.status
    students = synthetic.students.assign(status=status.where(status == "active", "left"))
    truth = synthetic.truth.electives[["course_id", "kind", "effect"]]
    return Simulated(grades, students, synthetic.courses, synthetic.offerings, truth)
