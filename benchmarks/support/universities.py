"""A University from tidy frames, without a store."""

import numpy as np
import pandas as pd

from engine.academic.assembly import assemble
from engine.academic.transcripts import Rules, Transcripts
from engine.scale import Scale

PERCENT = Scale(0, 100, 60)
ATTEMPT = {
    "student_id": "", "term": "", "course_id": "", "attempt": 1, "end_term": "", "grade": np.nan,
    "outcome": "", "credits": np.nan, "averaged": True, "category": "", "program": "", "class": "",
}  # fmt: skip
STUDENT = {"student_id": "", "program": "", "cohort": "", "class": "", "status": ""}
COURSE = {
    "course_id": "", "course_title": "", "credits": np.nan, "program": "", "category": "",
    "prerequisites": "", "corequisites": "", "excludes": "", "same_as": "", "repeatable": False,
}  # fmt: skip
OFFERING = {
    "term": "", "course_id": "", "section": "", "component": "", "schedule": "", "weeks": "",
    "room": "", "rating": np.nan,
}  # fmt: skip


def university_from(
    grades,
    scale=PERCENT,
    *,
    students=None,
    courses=None,
    offerings=None,
    activity=None,
    retake="best",
    **rules,
):
    """Terms are like 2026-1 and grades are numbers or blank; an `outcome` column overrules them."""
    attempts = _tidy(grades, ATTEMPT)
    by_mark = np.select(
        [attempts.grade.isna(), attempts.grade >= scale.pass_mark], ["pending", "passed"], "failed"
    )
    attempts["outcome"] = attempts.outcome.mask(attempts.outcome == "", by_mark)
    attempts["earns_credit"] = attempts.outcome == "passed"
    offerings = _tidy(offerings, OFFERING)
    if activity is None:
        activity = _tidy(None, {"student_id": "", "term": ""})
    activity = activity.astype({"student_id": "str", "term": "str"})
    labels = pd.concat([attempts.term, attempts.end_term, offerings.term, activity.term])
    named = pd.concat([grades.filter(["course_id", "course_title"]), offerings[["course_id"]]])
    people = grades.filter(["student_id", "program", "cohort", "class"])
    students = _listed(students, people.iloc[np.argsort(attempts.term, kind="stable")], STUDENT)
    for name in ("program", "class"):
        today = attempts.student_id.map(students.set_index("student_id")[name])
        attempts[name] = attempts[name].mask(attempts[name] == "", today)
    transcripts = Transcripts(
        scale,
        _terms(set(labels.unique()) - {""}),
        attempts,
        students,
        _listed(courses, named, COURSE),
        offerings,
        activity,
    )
    return assemble(transcripts, Rules(retake, **rules))


def _tidy(frame, defaults):
    frame = (pd.DataFrame() if frame is None else frame).reset_index(drop=True)
    columns = {}
    for name, default in defaults.items():
        if name not in frame:
            columns[name] = pd.Series(default, frame.index)
        elif isinstance(default, str):
            columns[name] = frame[name].astype("str").fillna("")
        elif isinstance(default, bool):
            columns[name] = frame[name].astype("str").str.lower().isin(["true", "yes", "1"])
        else:
            columns[name] = pd.to_numeric(frame[name]).fillna(default).astype(type(default))
    return pd.DataFrame(columns)


def _listed(listed, mentioned, defaults):
    """A row for every id; what the list leaves blank comes from the latest mention."""
    key = next(iter(defaults))
    mentioned = mentioned.drop_duplicates(keep="last")
    rows = pd.concat([_tidy(mentioned, defaults), _tidy(listed, defaults)])
    return _tidy(rows.mask(rows == "").groupby(key).last().reset_index(), defaults)


def _terms(labels):
    seen = {tuple(map(int, label.split("-"))) for label in labels}
    last = max(seen, default=(0, 0))
    ahead = {(last[0] + years, season) for _, season in seen for years in range(3)}
    rows = sorted(seen | {term for term in ahead if term > last})
    terms = pd.DataFrame(rows, columns=["year", "season"], dtype=int)
    return terms.assign(
        term=terms.year.astype("str") + "-" + terms.season.astype("str"), summer=False
    )
