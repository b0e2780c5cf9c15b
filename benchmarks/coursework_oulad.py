"""Fail risks in mid-course, on the Open University Learning Analytics Dataset.

python -m benchmarks.coursework_oulad FOLDER

FOLDER has oulad-results.csv.gz, oulad-assessments.csv and oulad-scores.csv.gz. Each presentation
from the second on is stopped at two days, with the earlier ones' gradebooks and without them.
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.support.coursework_worlds import tidy
from benchmarks.support.universities import university_from
from engine.coursework.gradebook import gradebooks
from engine.coursework.present import assess
from engine.coursework.summaries import summaries
from engine.scale import Scale
from engine.train_forecasts import train_forecasts

SCALE, RESULTS = Scale(0, 2, 1), {"Fail": 0, "Pass": 1, "Distinction": 2}
DAYS, DAYS_TO_MARK = (70, 130), 7
KEYS = ["student_id", "term", "course_id"]


def read(folder):
    def table(name):
        rows = pd.read_csv(folder / f"oulad-{name}", dtype={"id_student": "str"})
        if "code_presentation" in rows:
            rows["term"] = rows.code_presentation.str.replace("B", "-1").str.replace("J", "-2")
        return rows.rename(columns={"id_student": "student_id", "code_module": "course_id"})

    results, items = table("results.csv.gz"), table("assessments.csv")
    grades = results[KEYS].assign(grade=results.final_result.map(RESULTS)).dropna()
    items = items[items.assessment_type != "Exam"].sort_values(["date", "id_assessment"])
    number = items.groupby(["term", "course_id", "assessment_type"]).cumcount() + 1
    items = items.assign(item=items.assessment_type + " " + number.astype(str))
    work = grades[KEYS].merge(items.assign(position=range(len(items))))
    work = work.merge(table("scores.csv.gz"), how="left", on=["id_assessment", "student_id"])
    return grades, tidy(work, max_score=100.0)


def scored(grades, work, term):
    now = grades[grades.term == term]
    known = pd.concat([grades[grades.term < term], now.assign(grade=None)])
    trained = train_forecasts(university_from(known, SCALE), coursework=work[work.term < term])
    before = {(id_, f.course_id): f for id_, own in trained.enrolments.items() for f in own}
    for day in DAYS:
        own = work[work.term == term]
        seen = (own.date <= day - DAYS_TO_MARK) & (own.date_submitted <= day)
        books = list(gradebooks(own.assign(score=own.score.where(seen))))
        rows = now.merge(summaries(books), on=KEYS)
        failed = rows.grade < SCALE.pass_mark
        line = {"term": term, "day": day, "failed": failed.mean()}
        line["AUC of the average"] = roc_auc_score(failed, -rows["coursework average"])
        for name, lessons in (("history", trained.lessons), ("first term", ())):
            risks = {}
            for book in books:
                transcripts = {id_: before[id_, book.course_id] for id_ in book.students}
                found = assess(book, transcripts, lessons, SCALE, 0)[1]
                risks |= {(id_, book.course_id): each.fail_risk for id_, each in found.items()}
            risk = pd.Series(
                [risks[key] for key in zip(rows.student_id, rows.course_id, strict=True)]
            )
            line |= {f"AUC, {name}": roc_auc_score(failed, risk), f"risk, {name}": risk.mean()}
        yield line


if __name__ == "__main__":
    grades, work = read(Path(sys.argv[1]))
    lines = [line for term in sorted(set(grades.term))[1:] for line in scored(grades, work, term)]
    print(pd.DataFrame(lines).round(3).to_string(index=False))
