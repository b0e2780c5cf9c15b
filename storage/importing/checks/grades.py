"""Sets aside the rows whose results cannot be trusted."""

from storage.importing.checks.lookalikes import reject_lookalikes
from storage.importing.checks.remarks import read_marks_in_remarks
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import Grader
from storage.importing.vocabulary import is_listed, number


def check_results(part: Part, importing: Importing, grader: Grader) -> None:
    read_marks_in_remarks(part, importing, grader)
    _check_grades(part, grader)
    if part.unit == "rows":
        reject_lookalikes(part, importing, grader)
    _weigh_fails(part, grader)


def _check_grades(part: Part, grader: Grader) -> None:
    blank = cells.constant("", part.frame.index)
    written = [part.frame.get(field, blank) for field in ("grade", "status")]
    group, pairs = cells.combinations(written)
    part.reject_each(group, [grader.read(*pair).fault for pair in pairs])
    for field in ("resit_grade", "retake_grade"):
        if field in part.frame:
            _clear_placeholders(part, field, grader)
            part.reject_values(part.frame[field], lambda text: grader.read(text).fault)


def _clear_placeholders(part: Part, field: str, grader: Grader) -> None:
    """Beside a pass, a 0 in a column of resits says that there was none."""
    frame = part.frame
    if "grade" in frame:
        unsat = cells.where(frame["grade"], lambda text: grader.read(text).earns_credit)
        unsat &= cells.where(frame[field], lambda text: number(text) == 0)
        blank = cells.constant("", frame.index)
        part.frame = frame.assign(**{field: cells.choose(unsat, blank, frame[field])})


def _weigh_fails(part: Part, grader: Grader) -> None:
    """A column of credits earned has 0 for a fail, which would keep it out of every average."""
    headers = [name for name, field in part.mapping.items() if field == "credits"]
    if "grade" not in part.frame or not any(is_listed(h, "earned_credits") for h in headers):
        return
    frame = part.frame
    earns = cells.where(frame["grade"], grader.earns_credit_everywhere)
    if (unearned := (frame["credits"] == "0").to_numpy() & ~earns).any():
        blank = cells.constant("", frame.index)
        part.frame = frame.assign(credits=cells.choose(unearned, blank, frame["credits"]))
        part.notes.append(f"Rows that earned 0 credits weigh as their course: {unearned.sum():,}.")
