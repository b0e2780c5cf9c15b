"""What a programme seems to require, where no file says."""

import re
from math import inf

import pandas as pd

from engine.degree.reading import Edition
from engine.degree.rules import EVERY, Degree, Needs, Rule, year_of
from engine.small_groups import MIN_GROUP
from engine.university import University

CORE, GENERAL, TOTAL = "Core courses", "General courses", "Total"
LISTS = {"core": CORE, "general": GENERAL}
SHORT_SHARE = 0.1  # of past graduates, whose records may lack credit earned elsewhere
RARE_SHARE = 0.2  # of a cohort: a course that fewer took in its time was not theirs to take
_GRADUATED = re.compile(r"graduate|alumn|^completed|^cm$|^已?[毕畢][业業]", re.IGNORECASE)


def graduates(university: University, left_as: pd.Series) -> pd.Index:
    """By the registrar's word, given by student. Without it, who passed the last core term."""
    students = university.students[~university.students.active]
    words = left_as.reindex(students.index).fillna("")
    core = university.curriculum[university.curriculum.category == "core"]
    final_term = students.program.map(core.groupby("program").usual_term.max())
    terms = university.attempts.groupby("student_id").study_term.agg(["min", "max"])
    terms = terms.reindex(students.index)
    said = words.str.contains(_GRADUATED)
    silent = ~said if not said.any() and words.nunique() == 1 else words == ""
    silent &= ~students.index.isin(_owing(university, students.index))
    # Those whose first terms lie before the records cannot be judged by them.
    return students.index[(said | (silent & (terms["max"] >= final_term))) & (terms["min"] == 0)]


def _owing(university: University, ids: pd.Index) -> pd.Index:
    """Who sat a required course and never passed it."""
    attempts = university.attempts
    rows = attempts[attempts.category.isin(LISTS) & attempts.student_id.isin(ids)]
    passed = rows.groupby(["student_id", "course_id"]).earns_credit.any()
    return passed.index[~passed].get_level_values("student_id")


def usual_electives(university: University, graduated: pd.Index) -> dict[str, float]:
    """By programme, the credits of its electives that graduates had."""
    attempts, curriculum = university.attempts, university.curriculum
    passes = attempts[attempts.earns_credit & attempts.student_id.isin(graduated)]
    passes = passes.drop_duplicates(["student_id", "course_id"])
    passes = passes.assign(program=passes.student_id.map(university.students.program))
    listed = passes.merge(
        curriculum.loc[curriculum.category == "elective", ["program", "course_id"]]
    )
    earned = listed.groupby("student_id").credits.sum().reindex(graduated, fill_value=0)
    return _usual(earned, university.students.program)


def _usual(earned: pd.Series, programs: pd.Series) -> dict[str, float]:
    """What nearly all had: most take more than they must."""
    by_program = earned.groupby(programs.reindex(earned.index))
    least = by_program.quantile(SHORT_SHARE, interpolation="higher")
    return dict(least[by_program.size() >= MIN_GROUP])


def inferred_editions(university: University, graduated: pd.Index) -> list[Edition]:
    """The core and general courses of each cohort, and the credits that graduates had."""
    students = university.students
    years = students.cohort.map({cohort: year_of(cohort) for cohort in students.cohort.unique()})
    earned = university.standing.groupby("student_id").credits_earned.last()
    graduated = graduated.difference(_owing(university, graduated))
    usual = _usual(earned.reindex(graduated).dropna(), students.program)

    attempts = university.attempts
    place = students.index.get_indexer(attempts.student_id)
    terms = attempts.study_term.groupby(place).agg(["min", "max"])
    people = students[["program"]].assign(year=years).reset_index(drop=True).join(terms)
    course = university.courses.index.get_indexer(attempts.course_id)
    cohort = people.groupby(["program", "year"], dropna=False).ngroup()
    takers = pd.DataFrame({"cohort": cohort.to_numpy()[place], "course": course}).value_counts()
    taken = takers.to_dict()

    editions = []
    listed = university.curriculum[university.curriculum.category.isin(LISTS)]
    listed = listed.assign(course=university.courses.index.get_indexer(listed.course_id))
    for program, courses in listed.groupby("program"):
        dropped: dict[float, set[str]] = {}
        absent: set[str] = set()  # a cohort too young to tell is like the one before it
        for year, theirs in people[people.program == program].groupby("year"):
            first, last = theirs["min"].to_numpy(), theirs["max"].to_numpy()
            number = cohort[theirs.index[0]]
            for name, code, term in courses[["course_id", "course", "usual_term"]].to_numpy():
                past = int(((first <= term) & (last > term + 1)).sum())
                if past >= MIN_GROUP:
                    is_rare = taken.get((number, code), 0) < RARE_SHARE * past
                    absent = absent | {name} if is_rare else absent - {name}
            if not dropped or absent != dropped[max(dropped)]:
                dropped[year if dropped else -inf] = absent
        starts = [*dropped] or [-inf]
        for start, end in zip(starts, [*starts[1:], inf], strict=True):
            kept = courses[~courses.course_id.isin(dropped.get(start, ()))]
            rules = _rules(kept, usual.get(program), university.has_credits)
            degree = Degree(program, rules, university.scale.of(program).pass_mark, inferred=True)
            editions += [Edition(start, end - 1, degree)] if rules else []
    return editions


def _rules(courses: pd.DataFrame, total: float | None, has_credits: bool) -> tuple[Rule, ...]:
    courses = courses.sort_values(["usual_term", "course_id"])
    rules = [
        Rule(name, "all", courses=listed)
        for category, name in LISTS.items()
        if (listed := tuple(courses.course_id[courses.category == category]))
    ]
    if total:
        needs: Needs = "credits" if has_credits else "courses"
        rules.insert(0, Rule(TOTAL, needs, float(total), all_but=True, shares=(EVERY,)))
    return tuple(rules)
