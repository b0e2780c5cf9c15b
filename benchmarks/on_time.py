"""Whether the chance of finishing on time comes true, in synthetic cohorts.

Forecasts are trained on the demo's closed terms. Each student gets a plan and a chance, and then
studies on under the demo's own rules for marks, planning afresh after every fail. Nobody leaves.

python -m benchmarks.on_time [--seeds 3] [--students 480]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.support.universities import university_from
from bot.demo.curriculum import programs
from bot.demo.design import PASS_MARK, STUDY_TERMS, Design
from bot.demo.simulation import ABILITY_DRIFT, FORM_SPREAD, Simulation
from bot.demo.university import _levels, generate
from engine.degree.layout import Layout
from engine.degree.rules import Catalogue, Degree, Holding, Record, Rule
from engine.electives.train import train_electives
from engine.graduation.chance import forecast_chance
from engine.graduation.obstacles import plan_or_obstacle
from engine.graduation.perils import Prospects
from engine.graduation.reading import read_prospectus
from engine.graduation.route import Route, find_route
from engine.graduation.situation import Plan
from engine.graduation.student import Student
from engine.train_forecasts import train_forecasts

ELECTIVE_CREDITS = 18
EDGES = (0, 0.2, 0.4, 0.6, 0.8, 0.95, 1)


class Future(Simulation):
    """The same students, sitting the courses of their own plans."""

    def failed(self, row, courses):
        taking, form, failed = np.arange(self.size) == row, self._noise(FORM_SPREAD), set()
        for code in courses:
            column = self.column[code]
            mark = self._sit(self.courses[column], taking, self.cohort, form)[row]
            self.tried[row, column] = True
            failed |= set() if mark >= PASS_MARK else {code}
        self.gain[row] += sum(self.courses[self.column[code]].effect for code in courses)
        self.ability[row] += self.rng.normal(0, ABILITY_DRIFT)
        self.sittings.clear()
        return failed


def finishes(route, horizon, future, row, failed):
    situation, terms = route.situation.after((), failed), route.plan.terms
    for left in range(horizon, -1, -1):
        if failed:
            plan = plan_or_obstacle(situation)
            if not isinstance(plan, Plan) or len(plan.terms) > left:
                return False
            terms = plan.terms
        if not terms:
            return True
        failed = future.failed(row, terms[0])
        situation, terms = situation.after(terms[:1], failed), terms[1:]
    return False


def cohorts(seed, students):
    design = Design(programs=1, students=students)
    made, rng, (taught,) = (
        generate(design, seed=seed),
        np.random.default_rng(seed),
        programs(design),
    )
    future = Future(taught, design, _levels([taught], rng), rng)
    assert np.array_equal(future.entry_ability, made.truth.students.ability)
    grades = pd.concat([made.grades, made.roster], ignore_index=True)
    withdrew = grades.grade == "W"
    grades = grades.assign(
        grade=grades.grade.mask(withdrew), outcome=np.where(withdrew, "withdrawn", "")
    )
    university = university_from(
        grades, students=made.students, courses=made.courses, offerings=made.offerings
    )
    forecasts, electives = train_forecasts(university), train_electives(university)
    later = [(design.term(order), order % 2 + 1) for order in range(16, 36)]
    ((name, program),) = electives.programs.items()
    prospectus = replace(read_prospectus(university, later), offer=program.offer)
    chosen = tuple(course.course_id for course in taught.courses if course.category == "elective")
    required = tuple(
        course.course_id for course in taught.courses if course.course_id not in chosen
    )
    rules = Rule("Core", "all", 0, required), Rule("Electives", "credits", ELECTIVE_CREDITS, chosen)
    layout = Layout(Degree(name, rules), Catalogue(university.courses.credits.to_dict()))
    attempts, current = university.attempts.groupby("student_id"), made.truth.current
    for student_id, position in electives.positions.items():
        own = attempts.get_group(student_id)
        now, past = own[own.outcome == "in_progress"], own[own.outcome != "in_progress"]
        record = Record(
            tuple(map(Holding, past.course_id, past.credits, past.grade, past.earns_credit)),
            tuple(map(Holding, now.course_id, now.credits)),
        )
        student = Student(prospectus, (layout,), record, program=program, position=position)
        route, horizon = find_route(student), STUDY_TERMS - position.stage
        if not isinstance(route, Route) or len(route.plan.terms) > horizon:
            continue
        enrolled = {each.course_id: each for each in forecasts.enrolments.get(student_id, ())}
        form = forecasts.forms[student_id]
        prospects = Prospects(enrolled, form, forecasts.outlooks, university.scale)
        marks = current[current.student_id == student_id]
        failed = {*marks.course_id[~(marks.grade >= PASS_MARK)]}
        row = made.truth.students.student_id.tolist().index(student_id)
        courses = (*now.course_id, *route.plan.courses)
        yield {
            "stage": position.stage,
            "chance": forecast_chance(route.situation, route.plan, horizon, prospects).of_finishing,
            "no_fail": np.prod([1 - prospects.peril(course).first for course in courses]),
            "on_time": finishes(route, horizon, future, row, failed),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--students", type=int, default=480)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    found = pd.DataFrame(row for seed in seeds for row in cohorts(seed, args.students))
    found["stage_rate"] = found.groupby("stage").on_time.transform("mean")
    summary = {
        "students": ("chance", "size"),
        "said": ("chance", "mean"),
        "did": ("on_time", "mean"),
    }
    print(found.groupby(pd.cut(found.chance, EDGES, include_lowest=True)).agg(**summary).round(3))
    print(found.groupby("stage").agg(**summary).round(3))
    print(f"All: said {found.chance.mean():.3f}, did {found.on_time.mean():.3f}")
    for name in ("chance", "stage_rate", "no_fail"):
        print(f"Brier score, {name}: {((found[name] - found.on_time) ** 2).mean():.3f}")


if __name__ == "__main__":
    main()
