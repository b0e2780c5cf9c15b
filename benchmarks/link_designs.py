"""Synthetic programmes with planted course links, each built around one way to be fooled."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class LinkDesign:
    """Forces are standard deviations, against 1 for a mark's own noise."""

    students: int = 1300
    terms: int = 8
    per_term: int = 4
    electives: int = 12  # each taken by about a fifth, in any term from the third
    links: int = 12
    strength: float = 0.45  # the share of the earlier mark's own part that carries over
    shape: str = "pairs"  # pairs, chains, or tangle (a course may have several sources)
    ability: float = 1.0
    uneven: float = 0.3  # how far courses differ in following ability
    drift: float = 0.0  # of ability, per term
    form: float = 0.0  # a student's good and bad terms
    marking: float = 0.0  # a course's lenient and harsh terms
    dropout: float = 0.0  # the chance of leaving after a bad term
    head_start: float = 0.0  # in the first elective, for having had the middle course before
    level: float = 74.0
    step: float = 1.0  # marks are rounded to this


def simulate(design: LinkDesign, seed: int) -> tuple[pd.DataFrame, set[tuple[str, str]]]:
    """Tidy grades in percent, and the planted links."""
    rng = np.random.default_rng(seed)
    size, core = design.students, design.terms * design.per_term
    links = _plant(design, rng)
    cohort = rng.integers(4, size=size)
    steps = rng.normal(0, design.drift, (size, design.terms))
    ability = rng.normal(0, design.ability, (size, 1)) + steps.cumsum(axis=1)
    ability += rng.normal(0, design.form, ability.shape)
    leaves = (ability < -design.ability) & (rng.random(ability.shape) < design.dropout)
    present = leaves.cumsum(axis=1) - leaves == 0
    students, own, frames = np.arange(size), {}, []
    for course in range(core + design.electives):
        term, takes = np.full(size, course // design.per_term), np.ones(size, dtype=bool)
        if course >= core:
            term = rng.integers(2, design.terms, size)
            takes = rng.uniform(-1, 1) * ability[:, 0] + rng.logistic(size=size) > 1.4
        own[course] = rng.normal(size=size)
        for earlier, later in links:
            if later == course:
                own[course] += design.strength * own[earlier]
        order = 2 * cohort + term
        score = rng.uniform(1 - design.uneven, 1 + design.uneven) * ability[students, term]
        score += own[course] + rng.normal(0, design.marking, order.max() + 1)[order]
        if course == core:
            score += design.head_start * (term > design.terms // 2)
        grade = np.round((design.level + rng.normal(0, 3) + 8 * score) / design.step) * design.step
        columns = {
            "student_id": students.astype(str),
            "term": [f"{2015 + each // 2}-{each % 2 + 1}" for each in order],
            "course_id": f"C{course:02}",
            "grade": grade.clip(0, 100),
        }
        frames.append(pd.DataFrame(columns)[takes & present[students, term]])
    return pd.concat(frames), {(f"C{a:02}", f"C{b:02}") for a, b in links}


def _plant(design: LinkDesign, rng: np.random.Generator) -> list[tuple[int, int]]:
    width, core = design.per_term, design.terms * design.per_term
    if design.shape == "chains":
        return [(a, a + width) for lane in range(width) for a in range(lane, core - width, width)][
            : design.links
        ]
    possible = [(a, b) for a in range(core) for b in range(core) if a // width < b // width]
    possible += [(a, b) for a in range(2 * width) for b in range(core, core + design.electives)]
    links: list[tuple[int, int]] = []
    for earlier, later in rng.permutation(possible).tolist():
        if design.shape == "tangle" or not any({earlier, later} & set(link) for link in links):
            links.append((earlier, later))
    return links[: design.links]


DESIGNS = {
    "separate pairs": LinkDesign(),
    "no links": LinkDesign(links=0, marking=0.3, form=0.3),
    "weak links": LinkDesign(strength=0.3),
    "long, strong chains": LinkDesign(shape="chains", links=21, strength=0.7),
    "several sources each": LinkDesign(shape="tangle", links=35),
    "eight courses": LinkDesign(terms=4, per_term=2, electives=0, links=3, ability=1.5),
    "eight courses, chained": LinkDesign(terms=4, per_term=2, electives=0, links=3, shape="chains"),
    "uneven courses": LinkDesign(ability=1.5, uneven=0.8),
    "drifting ability, dropouts": LinkDesign(drift=0.2, form=0.3, dropout=0.2),
    "fast-drifting ability": LinkDesign(drift=0.4),
    "lenient and harsh terms": LinkDesign(marking=0.7),
    "coarse marks near the top": LinkDesign(level=86, step=10),
    "200 students": LinkDesign(students=200),
}
