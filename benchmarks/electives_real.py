"""What a real grades file gives: verdicts, the placebo, and the fit ranking on later terms."""

from collections import Counter
from dataclasses import astuple

import numpy as np
import pandas as pd

from engine.rank.evaluation import evaluate_rank_models
from engine.rank.planning import advise, assess
from engine.rank.results import PlanRequest
from engine.rank.train import train_electives
from tests.engine.builders import university_from

TOP = 5
TEST_TERMS = 3
RANKINGS = ("Fit", "As served", "Popularity", "Popularity at that stage")


def report_real(path, scale):
    grades = pd.read_csv(path, dtype={"student_id": "str", "course_id": "str"})
    university = university_from(grades, scale)
    effects = pd.DataFrame(train_electives(university).effects)
    if len(effects):
        placebo = effects.placebo.dropna()
        print(f"{len(effects)} electives, {effects.effect.notna().sum()} with an estimate")
        print("Verdicts:", effects.verdict.value_counts().to_dict())
        print(f"Placebo: p < 0.05 for {(placebo < 0.05).sum()} of {len(placebo)}")
        print(effects[effects.verdict != "no_evidence"].round(3).to_string(index=False))

    print(f"\nStudents whose top {TOP} held an elective that they then took and passed")
    print("| Term | Students |", " | ".join(RANKINGS), "| Chance |")
    print("|---" * (len(RANKINGS) + 3) + "|")
    terms, changes = sorted(grades.term.unique()), []
    for place in range(len(terms))[-TEST_TERMS:]:
        past = university_from(grades[grades.term < terms[place]], scale)
        trained, then = train_electives(past), grades[grades.term == terms[place]]
        rates = hit_rates(past, trained, then[then.grade >= scale.pass_mark])
        print("|", " | ".join(map(str, [terms[place], *rates])), "|")
        ranks = university.standing[university.standing.term.isin(terms[place + 1 :][:1])]
        changes += served_changes(trained, then, ranks.dropna(subset="percentile"))

    evaluation = evaluate_rank_models(university)
    print(f"\nPR change in {evaluation.years}, {evaluation.student_years} student-years")
    print(pd.DataFrame(evaluation.scores).round(2).to_string(index=False))
    if changes:
        actual, points, low, high = np.array(changes).T
        print(
            f"As served, before the year's credits are known: {len(changes)} plans, "
            f"RMSE {np.std(actual - points, mean=0):.2f}, no change {np.std(actual, mean=0):.2f}, "
            f"coverage {np.mean((low <= actual) & (actual <= high)):.2f}"
        )


def served_changes(trained, then, ranks):
    """What came of each student's own plan for a term by the end of the next, and the forecast."""
    plans = then.groupby("student_id").course_id.agg(list)
    for student, percentile in zip(ranks.student_id, ranks.percentile, strict=True):
        if position := trained.positions.get(student):
            program = trained.programs[position.program]
            plan = [course for course in plans.get(student, []) if course in program.electives]
            if change := assess(program, position, plan).bundle.change:
                yield percentile - position.percentile, *astuple(change)


def hit_rates(past, trained, passed):
    """Every ranking is of the same electives: those open to the student. Popularity is the number
    of takers in that season of the past two years."""
    year, season = past.coming_term.split("-")
    lately = past.attempts[past.attempts.term.isin([f"{int(year) - n}-{season}" for n in (1, 2)])]
    takers = Counter(lately.course_id)
    at_stage = Counter(zip(lately.course_id, lately.study_term, strict=True))
    hits = Counter()
    for student, courses in passed.groupby("student_id").course_id:
        if (position := trained.positions.get(student)) is None:
            continue
        program = trained.programs[position.program]
        if not (took := set(courses) & program.electives.keys()):
            continue
        fit = {e.course_id: e.fit for e in advise(program, position, PlanRequest(1)).electives}
        scores = (
            fit,
            {course: -place for place, course in enumerate(fit)},
            {course: takers[course] for course in sorted(fit)},
            {course: (at_stage[course, position.stage], takers[course]) for course in sorted(fit)},
        )
        for name, score in zip(RANKINGS, scores, strict=True):
            hits[name] += not took.isdisjoint(sorted(score, key=score.get, reverse=True)[:TOP])
        hits["students"] += 1
        hits["chance"] += _chance(len(fit), len(took & fit.keys()))
    rates = (hits[name] / max(hits["students"], 1) for name in (*RANKINGS, "chance"))
    return hits["students"], *(f"{rate:.0%}" for rate in rates)


def _chance(courses, taken):
    missed = 1.0
    for drawn in range(min(TOP, courses)):
        missed *= max(courses - taken - drawn, 0) / (courses - drawn)
    return 1 - missed
