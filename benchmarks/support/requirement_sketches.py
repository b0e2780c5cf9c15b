"""A small catalogue to read prerequisites against."""

from functools import partial

from engine.prerequisites.catalogue import Marking
from engine.prerequisites.names import CourseNames
from engine.prerequisites.reading import Reader
from engine.scale import Scale

TITLES = {
    "MA101": "Calculus", "MA102": "Logic and Sets", "MA201": "高等数学", "CS101": "程序设计",
    "CS102": "Data Structures", "CS201": "Seminar", "PH101": "Seminar", "PH102": "概率论与数理统计",
}  # fmt: skip
LETTERS = partial(Marking({"A": 4, "B": 3, "C": 2, "C-": 1.7, "D": 1}).mark_of, Scale(0, 4, 1))


def reader(titles=TITLES, mark_of=LETTERS):
    return Reader(CourseNames(titles, {"OLD7": "CS101"}), mark_of, dict.fromkeys(titles, 3))


def read(text, codes=None):
    return reader({code: code for code in codes} if codes else TITLES).read(text)


def sketch(need):
    """`~` may be concurrent, `<>` is a condition, `?` is unlisted, `{}` holds rival readings."""
    parts = [sketch(part) for part in need.parts]
    match need.kind:
        case "course":
            return need.course + (need.grade and f"≥{need.grade}") + "~" * need.concurrent
        case "all":
            return f"({' & '.join(parts)})"
        case "some":
            return f"{need.count:g}of" * (need.count > 1) + f"({' | '.join(parts)})"
        case "credits":
            return f"{need.count:g}cr" + f"({' | '.join(parts)})" * bool(parts)
        case "ambiguous":
            return "{" + " ; ".join(parts) + "}"
        case "condition":
            return f"<{need.text}>"
        case "unlisted":
            return f"?{need.text}"
    return " ".join([need.kind, *parts])
