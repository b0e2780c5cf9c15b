"""Forecasts by stage of term: in simulation, and on one course's real exam marks.

python -m benchmarks.coursework [--exams exam-grades.csv]
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from benchmarks.support.coursework_worlds import simulate, tidy
from benchmarks.support.universities import PERCENT, university_from
from engine.coursework.gradebook import gradebooks
from engine.coursework.learning import learn
from engine.coursework.present import assess
from engine.coursework.stages import classes_of, forecast_at, lessons_from
from engine.coursework.summaries import INPUTS, summaries
from engine.forecast.calibration import with_margins
from engine.forecast.evaluation.selection import AUTO, Selection
from engine.forecast.timeline import timeline_of
from engine.train_forecasts import train_forecasts

STAGES = (0.1, 0.25, 0.5, 0.75)
EXAMS = ["exam1", "exam2", "exam3"]


def simulated(seed, curved, lasting):
    """The last term at each stage. Coursework alone is the same method, and learns alike, but
    starts every student from the course's average in earlier terms."""
    grades, work = simulate(seed, intake=150, curved=curved, lasting=lasting)
    timeline, books = timeline_of(university_from(grades)), list(gradebooks(work))
    selection, last = Selection(timeline, seed), timeline.now - 1
    verdict = selection.verdict(AUTO, last)
    method = selection.replay(verdict.method)
    made = with_margins(method.estimates([last]), verdict.margins, PERCENT)
    lessons = lessons_from(books, timeline, method, verdict.errors)
    classes = classes_of(books, timeline, made)
    earlier = timeline.marks[timeline.marks.order < last]
    usual = earlier.groupby("course_id").grade.mean()
    low, high = (earlier.grade - earlier.course_id.map(usual)).quantile([0.1, 0.9])
    level = timeline.sittings.course_id.map(usual)
    blind = pd.DataFrame(
        {"forecast": level, "low": level + low, "high": level + high, "fail_risk": 0.1}
    )
    past = timeline.sittings.order < last
    blind_past, blind_now = (classes_of(books, timeline, blind[own]) for own in (past, ~past))
    blind_lessons = learn(blind_past, PERCENT)
    for stage in STAGES:
        both = forecast_at(classes, stage, lessons, PERCENT)
        first = forecast_at(classes, stage, (), PERCENT)
        alone = forecast_at(blind_now, stage, blind_lessons, PERCENT)
        so_far = summaries(books, stage).merge(grades)
        is_past = so_far.term < so_far.term.max()
        line = LinearRegression().fit(so_far.loc[is_past, INPUTS], so_far.grade[is_past])
        yield {
            "curved": curved,
            "stage": stage,
            "marked": both.marked.mean(),
            "transcript": squared(both.prior_forecast, both.grade),
            "regression": squared(
                line.predict(so_far.loc[~is_past, INPUTS]), so_far.grade[~is_past]
            ),
            "coursework": squared(alone.forecast, alone.grade),
            "both": squared(both.forecast, both.grade),
            "both, first term": squared(first.forecast, first.grade),
            "transcript covers": both.grade.between(both.prior_low, both.prior_high).mean(),
            "covers": both.grade.between(both.low, both.high).mean(),
            "covers, first term": first.grade.between(first.low, first.high).mean(),
        }


def exams(path):
    """Each term from the second on is forecast from those before it. No weights are given."""
    table = pd.read_csv(path).rename(columns={"semester": "term", "course_grade": "grade"})
    table = table.assign(student_id=table.index.astype(str), course_id="STAT")
    work = tidy(
        table.melt(["student_id", "term", "course_id"], EXAMS, "item", "score"), max_score=100.0
    )
    for term in sorted(set(table.term))[1:]:
        past, now = table[table.term < term], table[table.term == term]
        known = pd.concat([past, now.assign(grade=np.nan)])
        trained = train_forecasts(university_from(known), coursework=work[work.term < term])
        transcripts = {id_: found[0] for id_, found in trained.enrolments.items()}
        for count in (1, 2):
            sat = EXAMS[:count]
            own = work[work.term == term]
            [book] = gradebooks(own.assign(score=own.score.where(own["item"].isin(sat))))
            line = (
                LinearRegression().fit(past[sat].fillna(0), past.grade).predict(now[sat].fillna(0))
            )
            for name, lessons in (("history", trained.lessons), ("first term", ())):
                found = assess(book, transcripts, lessons, PERCENT, 0)[1]
                for id_, grade, regression in zip(now.student_id, now.grade, line, strict=True):
                    yield {
                        "exams": count,
                        "gradebooks": name,
                        "transcript": (transcripts[id_].grade - grade) ** 2,
                        "regression": (regression - grade) ** 2,
                        "ours": (found[id_].grade - grade) ** 2,
                        "transcript covers": transcripts[id_].low <= grade <= transcripts[id_].high,
                        "covers": found[id_].low <= grade <= found[id_].high,
                    }


def squared(forecast, grade):
    return ((forecast - grade) ** 2).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exams", help="semester, exam1, exam2, exam3, course_grade")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--lasting", type=float, default=0.85, help="see the simulation")
    options = parser.parse_args()
    if options.exams:
        rows = pd.DataFrame(exams(options.exams)).groupby(["exams", "gradebooks"])
        table = rows.mean().assign(students=rows.size())
        table[["transcript", "regression", "ours"]] **= 0.5
        print("RMSE on real exams", table.round(3).to_string(), sep="\n")
    if seeds := range(options.seeds):
        runs = [
            row
            for curved in (False, True)
            for seed in seeds
            for row in simulated(seed, curved, options.lasting)
        ]
        table = pd.DataFrame(runs).groupby(["curved", "stage"]).mean()
        print("Mean squared error, synthetic", table.round(2).to_string(), sep="\n")


if __name__ == "__main__":
    main()
