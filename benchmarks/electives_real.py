"""What a real grades file gives: verdicts, the placebo, and the fit ranking on later terms."""

from collections import Counter

import pandas as pd

from engine.rank.evaluation import evaluate_rank_models
from engine.rank.planning import advise
from engine.rank.results import PlanRequest
from engine.rank.train import train_electives
from tests.engine.builders import university_from

TOP = 5
TEST_TERMS = 3


def report_real(path, scale):
    grades = pd.read_csv(path, dtype={"student_id": "str", "course_id": "str"})
    university = university_from(grades, scale)
    effects = pd.DataFrame(train_electives(university).effects)
    if len(effects):
        placebo = effects.placebo.dropna()
        print(f"{len(effects)} electives, {effects.effect.notna().sum()} with an estimate")
        print("Verdicts:", effects.verdict.value_counts().to_dict())
        print(f"Placebo: p < 0.05 for {(placebo < 0.05).sum()} of {len(placebo)}")

    print(f"\nStudents whose top {TOP} held an elective that they then took and passed")
    print("| Term | Students | Fit | Popularity | Chance | Courses shown: fit | popularity |")
    print("|---" * 7 + "|")
    for term in sorted(grades.term.unique())[-TEST_TERMS:]:
        print("|", " | ".join(map(str, [term, *hit_rates(grades, scale, term)])), "|")

    evaluation = evaluate_rank_models(university)
    print(f"\nPR change in {evaluation.years}, {evaluation.student_years} student-years")
    print(pd.DataFrame(evaluation.scores).round(2).to_string(index=False))


def hit_rates(grades, scale, term):
    """Trained on the terms before. Every ranking is of the same electives: those open to the
    student. Popularity is the number of takers in that season of the past two years."""
    past = grades[grades.term < term]
    trained = train_electives(university_from(past, scale))
    year, season = term.split("-")
    lately = past[past.term.isin([f"{int(year) - back}-{season}" for back in (1, 2)])]
    lately = lately.course_id.value_counts()
    passed = grades[(grades.term == term) & (grades.grade >= scale.pass_mark)]
    hits, shown = Counter(), {"fit": set(), "popularity": set()}
    for student, courses in passed.groupby("student_id").course_id:
        if (position := trained.positions.get(student)) is None:
            continue
        program = trained.programs[position.program]
        if not (took := set(courses) & program.electives.keys()):
            continue
        open_ = advise(program, position, PlanRequest(1)).electives
        hits["students"] += 1
        for name, key in {
            "fit": lambda each: -each.fit,
            "popularity": lambda each: -lately.get(each.course_id, 0),
        }.items():
            top = {each.course_id for each in sorted(open_, key=key)[:TOP]}
            hits[name] += bool(top & took)
            shown[name] |= top
        hits["chance"] += _chance(len(open_), sum(each.course_id in took for each in open_))
    rates = (hits[name] / max(hits["students"], 1) for name in ("fit", "popularity", "chance"))
    return hits["students"], *(f"{rate:.0%}" for rate in rates), *map(len, shown.values())


def _chance(courses, taken):
    missed = 1.0
    for drawn in range(min(TOP, courses)):
        missed *= max(courses - taken - drawn, 0) / (courses - drawn)
    return 1 - missed
