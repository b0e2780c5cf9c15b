"""Class sheets, with a row per student and a column per course."""

import re
from collections.abc import Sequence

import numpy as np

from storage.importing.headers import Headers
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.fields import category_of, code_and_title
from storage.importing.vocabulary import is_blank, number, plain

COURSE_HEADER = re.compile(
    r"[A-Z]{2,6}[- ]?\d{3,5}[A-Z]?(?![^\W_])|\[\w+\].|.+/.+/[\d.]+$", re.IGNORECASE
)
# Only a decimal point tells a course's credits from its part, as in "Physics (2)".
_WITH_CREDITS = re.compile(
    r"(.+?) ?[(\[](\d+[.,]\d+|[\d.,]+(?= ?(?:学分|學分|cr|ects)))[^()]*[)\]]"
)

Courses = dict[str, dict[str, int]]  # by a course's header, the places of its grade and credits


def courses_in(names: Sequence[str], marks: Sequence[int], headers: Headers) -> Courses:
    """A course may have several columns, like "CS101 grade" and "CS101 credits"."""
    ranked: dict[str, dict[str, list[tuple[int, int]]]] = {}
    for place, name in enumerate(names):
        cuts = [] if headers.field(name) else [gap.start() for gap in re.finditer("[ _]", name)]
        if cut := next((cut for cut in cuts if headers.field(name[cut + 1 :])), None):
            field, rank = headers.identify(name[cut + 1 :]) or ("", 0)
            ranked.setdefault(name[:cut], {}).setdefault(field, []).append((rank, place))
    graded = {
        c for c, found in ranked.items() if any(p in marks for _, p in found.get("grade", ()))
    }
    courses: Courses = {}
    grouped: set[int] = set()
    for course, fields in ranked.items():
        # Alone among plain titles, "Film Score" is one too.
        if course in graded and (len(graded) > 1 or COURSE_HEADER.match(course)):
            courses[course] = {f: min(fields[f])[1] for f in ("grade", "credits") if f in fields}
            grouped |= {place for found in fields.values() for _, place in found}
    for place in (place for place in marks if place not in grouped):
        # A second column under one header goes on to be checked as a duplicate.
        header = names[place]
        while header in courses:
            header += " "
        courses[header] = {"grade": place}
    return courses


def melt(part: Part, courses: Courses, headers: Headers) -> None:
    """A row per filled cell. An empty one is a course not taken."""
    facts = {header: _course_of(header.strip()) for header in courses}
    for field in ("credits", "category"):
        labelled = np.zeros(len(part.frame), dtype=bool)
        for name in {"student_id", "name"} & {*part.frame}:
            labelled |= cells.lookup(part.frame[name], headers.field, object) == field
        for row in part.frame.index[labelled]:
            for header, places in courses.items():
                facts[header][field] = part.original.iat[row, places["grade"]]
        part.skip(labelled, "header rows")
    pieces, rows = [], [np.empty(0, dtype=np.intp)]
    for header, places in courses.items():
        own = {f: part.original.iloc[part.frame.index, place] for f, place in places.items()}
        taken = ~cells.where(own["grade"], lambda text: is_blank(text) or text in ("/", "---"))
        piece = part.frame[taken]
        given = {f: cells.constant(value, piece.index) for f, value in facts[header].items()}
        pieces.append(piece.assign(**given | {f: column[taken] for f, column in own.items()}))
        rows.append(part.rows[piece.index])
    names = dict.fromkeys([*part.frame, "course_id", "grade", *(f for p in pieces for f in p)])
    # Rows already set aside keep their places, in front of the cells.
    aside = list(part.faulty)
    long = cells.stack(pieces, names)
    front = part.original.iloc[aside]
    part.original = cells.stack([front, long], dict.fromkeys([*long, *(front if aside else ())]))
    part.rows = np.concatenate([part.rows[aside], *rows])
    part.faulty = dict(enumerate(part.faulty.values()))
    part.frame = long.set_axis(long.index + len(aside))


def _course_of(header: str) -> dict[str, str]:
    """From "MATH101", "[code]name", "name (3.0)" or "name/必修课/3.25"."""
    course = {}
    pieces = [piece.strip() for piece in re.split("[/／∕]", header)]
    if len(pieces) > 2 and number(pieces[-1]) is not None and number(pieces[-2]) is None:
        header, course = "/".join(pieces[:-2]), {"category": pieces[-2], "credits": pieces[-1]}
    elif len(pieces) == 2 and category_of(pieces[1], Importing()):
        header, course = pieces[0], {"category": pieces[1]}
    elif weighed := _WITH_CREDITS.fullmatch(plain(header).lower()):
        header, course = header[: weighed.end(1)], {"credits": weighed[2]}
    code, title = code_and_title(header, loosely=True)
    return course | {"course_id": code} | ({"course_title": title} if title != code else {})
