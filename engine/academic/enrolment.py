"""Where each student belongs, how far along they are, and whether they still study."""

import numpy as np
import pandas as pd

# A class list with this share of the continuing students is taken to be complete.
COMPLETE_LIST = 0.5


def as_of_term(attempts: pd.DataFrame, students: pd.DataFrame, column: str) -> pd.Series:
    """One programme or class per student and term. After the last one stated, today's holds."""
    codes, names = pd.factorize(pd.concat([attempts[column], students[column]]))
    stated = np.where(np.asarray(names == "")[codes], np.nan, codes)
    in_rows = pd.Series(stated[: len(attempts)], attempts.index)
    today = pd.Series(stated[len(attempts) :][attempts.student], attempts.index)
    in_term = in_rows.groupby([attempts.student, attempts.order]).transform("last")
    earlier, later = (getattr(in_term.groupby(attempts.student), f)() for f in ("ffill", "bfill"))
    found = earlier.where(later.notna()).fillna(later).fillna(today).fillna(earlier)
    values = names.array.take(found.fillna(-1).to_numpy(int), allow_fill=True, fill_value="")
    return pd.Series(values, attempts.index)


def completed(students: pd.DataFrame, attempts: pd.DataFrame, terms: pd.DataFrame) -> pd.DataFrame:
    """Fills a blank programme or class from the latest term, and a cohort from the first."""
    first = attempts.drop_duplicates("student").set_index("student_id")
    last = attempts.drop_duplicates("student", keep="last").set_index("student_id")
    known = {
        "program": last.program,
        "class": last["class"],
        "cohort": first.order.map(terms.year).astype("str"),
    }
    return students.assign(
        **{
            name: students[name].mask(
                students[name] == "", found.reindex(students.index).fillna("")
            )
            for name, found in known.items()
        }
    )


def progress(attempts: pd.DataFrame, students: pd.DataFrame, terms: pd.DataFrame) -> pd.DataFrame:
    """`began` and `study_term` of each attempt, both counted in regular terms."""
    count = (terms.regular.cumsum() - 1).clip(lower=0).to_numpy()
    when = pd.Series(count[attempts.order], attempts.index)
    began = when.groupby(attempts.student).transform("min")
    if len(attempts):
        # Those who were there before the records start are as far along as their cohort says.
        cohort = pd.to_numeric(students.cohort.str.extract(r"^(\d{4})\b")[0]).to_numpy(float)
        years = terms.year[attempts.order.min()] - cohort[attempts.student]
        head_start = np.where((years > 0) & (years < 10) & (began == when.min()), years, 0)
        began -= head_start.astype(int) * terms.season[terms.regular].nunique()
    return pd.DataFrame({"began": began, "study_term": when - began})


def still_studying(
    students: pd.DataFrame, attempts: pd.DataFrame, terms: pd.DataFrame, curriculum: pd.DataFrame
) -> pd.Series:
    """By their status; else whoever enrolled lately and does not seem to have finished."""
    past = attempts.loc[attempts.closed, ["student_id", "order", "study_term"]]
    latest = past.groupby("student_id").last().astype(float).reindex(students.index)
    used = terms[terms.closed & terms.regular & terms.index.isin(attempts.order)]
    recent = latest.order >= used.index.to_numpy().max(initial=0)
    enrolled = students.index.isin(attempts.student_id[~attempts.closed])

    final_term = students.program.map(
        curriculum[curriculum.category == "core"].groupby("program").usual_term.max()
    )
    at_the_end = latest.study_term >= final_term
    listed = pd.Series(enrolled, students.index)[recent & ~at_the_end].groupby(students.program)
    finished = at_the_end & (students.program.map(listed.mean()) >= COMPLETE_LIST)
    seems_so = enrolled | latest.order.isna() | (recent & ~finished)
    return (students.status == "active") | (seems_so & (students.status != "left"))
