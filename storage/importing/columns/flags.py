"""A grade and its status, from all the columns that speak of them."""

import numpy as np
import pandas as pd

from storage.importing.columns.layout import Layout
from storage.importing.columns.mapping import FLAGS, flag_word
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import FLAG_SEPARATOR, REMARK
from storage.importing.vocabulary import fold, is_blank, meanings, number, shipped, value_words

FLAG_PREFIXES = {"remark": REMARK, "void_flag": "void:", "repeat_flag": "repeat:"}


def gather_results(part: Part, body: pd.DataFrame, layout: Layout) -> None:
    frame = part.frame
    for field in {*FLAGS, "other_grade"} & {*frame}:
        del frame[field]
    for place in layout.fields.get("other_grade", ()):
        _consult_other_grade(frame, body[place])
    if "letter_grade" in frame:
        letters = frame.pop("letter_grade")
        _consult_other_grade(frame, letters)
        is_unmarked = cells.where(frame["grade"], is_blank) & cells.filled(letters)
        frame["grade"] = cells.choose(is_unmarked, letters, frame["grade"])
    flags = [
        _flags(body[place], field, part.original.columns[place])
        for field in FLAGS
        for place in layout.fields.get(field, ())
    ]
    verdicts = {fold(word) for key in ("pass", "fail") for word in shipped("statuses")[key]}
    for place in layout.fields.get("other_grade", ()):
        said = cells.recode(body[place], lambda text: text if fold(text) in verdicts else "")
        flags += [said] if cells.filled(said).any() else []
    if flags:
        frame["status"] = cells.combine(flags, lambda *row: FLAG_SEPARATOR.join(filter(None, row)))


def _flags(column: pd.Series, field: str, header: str) -> pd.Series:
    if field == "yes_no_flag":
        word, answers = flag_word(header), value_words("answers")
        return cells.recode(column, lambda text: word if answers.get(fold(text)) == "yes" else "")
    prefix = FLAG_PREFIXES.get(field, "")
    return cells.recode(
        column, lambda text: "" if is_blank(text) else prefix + text.replace(FLAG_SEPARATOR, "/")
    )


def _consult_other_grade(frame: pd.DataFrame, other: pd.Series) -> None:
    """A column of marks has a blank or 0 where the column of letters beside it has P or W."""
    words = meanings(shipped("grades"))
    meaning = cells.lookup(other, lambda text: words.get(fold(text)), object)
    overrides = np.isin(meaning, ["withdrawn", "no_result", "void"])
    is_mark = cells.where(frame["grade"], lambda text: number(text) is not None)
    # A running F beside a blank final grade is no result yet.
    fills = np.isin(meaning, ["pass", "fail", "zero"]) & (other != "F").to_numpy()
    is_unmarked = cells.where(frame["grade"], is_blank)
    used = (overrides & (is_mark | is_unmarked)) | (fills & is_unmarked)
    frame["grade"] = cells.choose(used, other, frame["grade"])
