"""Codes under which the subject changes from term to term, like a seminar's."""

import re
from collections.abc import Collection

import pandas as pd

from storage.importing.values import cells
from storage.importing.vocabulary import fold, is_listed, plain
from storage.records.frames import Rows

_BEFORE_TOPIC = re.compile(r":| - |--|\(")


def with_topics(courses: pd.DataFrame, rows: Rows, results: pd.DataFrame) -> pd.DataFrame:
    """Adds `passed_as`, two titles that one student passed, where no file settles `repeatable`.

    If those name topics, the course is repeatable. Any others may be an old name and a new one.
    """
    pairs = _titles_passed_twice(rows, results)
    passed_as = [pairs.get(code, ()) for code in courses["course_id"]]
    return courses.assign(
        passed_as=pd.Series(passed_as, courses.index, dtype=object),
        repeatable=courses["repeatable"] | pd.Series(map(_name_topics, passed_as), dtype=bool),
    )


def _titles_passed_twice(rows: Rows, results: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    if not cells.filled(rows["course_terms"]["course_title"]).any():
        return {}
    settled = cells.distinct(
        rows["courses"]["course_id"][cells.filled(rows["courses"]["repeatable"])]
    )
    titles = rows["course_terms"][["course_id", "term", "course_title"]].astype(object)
    titles = titles[(titles["course_title"] != "") & ~titles["course_id"].isin(settled)]
    titles = titles.assign(folded=titles["course_title"].map(fold))
    titles = titles[titles.groupby("course_id")["folded"].transform("nunique") > 1]
    attempts = rows["attempts"]
    wanted = attempts["course_id"].isin(titles["course_id"]) & (results["outcome"] == "passed")
    passes = attempts.loc[wanted, ["student_id", "course_id", "term"]].astype(object).merge(titles)
    key = ["course_id", "student_id"]
    passes = passes.drop_duplicates([*key, "folded"]).sort_values([*key, "course_title"])
    twice = passes[passes.duplicated(key, keep=False)]
    return {code: tuple(own["course_title"][:2]) for code, own in twice.groupby("course_id")}


def _name_topics(titles: Collection[str]) -> bool:
    """Like "Seminar: Rivers" and "Seminar: Maps", or "Topics in Logic" and "Topics in Ethics"."""
    pieces = [_BEFORE_TOPIC.split(plain(title), maxsplit=1) for title in titles]
    share_stem = len({fold(piece[0]) for piece in pieces}) == 1 and min(map(len, pieces)) == 2
    return share_stem or (bool(titles) and all(is_listed(t, "topic_titles") for t in titles))
