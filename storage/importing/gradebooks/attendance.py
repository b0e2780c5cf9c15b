"""A column for each meeting of the class, as one piece of work: attendance so far."""

import re
from collections.abc import Sequence

from storage.importing.gradebooks.table import Work
from storage.importing.vocabulary import fold, is_blank, is_listed, meanings, plain, shipped

_WORDS = meanings(shipped("gradebooks")["attendance"])
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DAY = re.compile(
    r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(\d{{1,4}}[-/.]\d\d?\b|\d\d?月\d|\d\d?[- ]{_MONTH}\b|{_MONTH}\.? \d\d?\b)"
)


def is_day(name: str) -> bool:
    return bool(_DAY.match(plain(name).casefold()))


def is_meeting(name: str, marks: Sequence[str]) -> bool:
    said = {fold(mark) for mark in marks if not is_blank(mark)}
    is_meant = is_day(name) or is_listed(name, "meetings", "gradebooks")
    # A stray mark leaves it a meeting, and makes the attendance unreadable.
    return bool(is_meant) and 2 * len(said & _WORDS.keys()) >= len(said) and not _has_points(said)


def _has_points(said: set[str]) -> bool:
    return any(mark[0].isdecimal() for mark in said - _WORDS.keys())


def attendance(meetings: Sequence[Work]) -> Work | None:
    """Meetings attended out of those held, less the excused. None if the marks are unclear.

    Where only one of present and absent is ever marked, a blank is the other."""
    held = [[_meaning(mark) for mark in each.scores] for each in meetings]
    held = [marks for marks in held if any(marks)]
    used = {mark for marks in held for mark in marks}
    # A cross is absent beside ticks. Alone, it is present to some and absent to others.
    if "unknown" in used or ("cross" in used and not used & {"present", "absent"}):
        return None
    cross = "absent" if "present" in used else "present"
    used = {cross if mark == "cross" else mark for mark in used}
    blank = "present" if "present" not in used else "" if "absent" in used else "absent"
    meant = {"": blank, "cross": cross, "late": "present"}
    rows = [
        [meant.get(marks[n], marks[n]) for marks in held] for n in range(len(meetings[0].scores))
    ]
    due = [row.count("present") + row.count("absent") for row in rows]
    scores = [
        str(row.count("present")) if count else "EX" * bool(held)
        for row, count in zip(rows, due, strict=True)
    ]
    is_chinese = any(re.search("[一-鿿]", "".join([each.name, *each.scores])) for each in meetings)
    weights = [float(each.weight) for each in meetings if each.weight]
    return Work(
        "出勤" if is_chinese else "Attendance",
        scores,
        [str(count or "") for count in due],
        f"{sum(weights):g}" if weights else "",
    )


def _meaning(mark: str) -> str:
    return "" if is_blank(mark) else _WORDS.get(fold(mark), "unknown")
