"""From a registrar's layout to tidy columns, with the values still as written."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from storage.exports import cells
from storage.exports.headers import Headers, bare
from storage.exports.layout import COURSE, FIELDS_OF, FLAGS, WHOLE_FILE, Layout
from storage.exports.options import Importing
from storage.exports.parts import Part
from storage.exports.results import FLAG_SEPARATOR, REMARK, Fault
from storage.exports.sheets import Sheet
from storage.exports.term_spellings import spelling_of
from storage.exports.values import category_of
from storage.exports.vocabulary import is_blank, is_listed, number, plain, shipped

FLAG_PREFIXES = {"status": "", "remark": REMARK, "void_flag": "void:", "repeat_flag": "repeat:"}
OTHER = "other:"  # in front of a measure's or a trait's own header
_CODE_AND_NAME = re.compile(r"[\[【]([^\]】]*\d[^\]】]*)[\]】]\s*(.*)")


def shape(sheet: Sheet, layout: Layout, importing: Importing) -> Part:
    body = sheet.body.reset_index(drop=True)
    taken = {place: field for field, places in layout.fields.items() for place in places}
    part = Part(
        source=sheet.grid.source,
        kind=layout.kind,
        mapping={sheet.names[place]: field for place, field in sorted(taken.items())},
        unread=[n for p, n in enumerate(sheet.names) if n and p not in {*taken, *layout.others}],
        original=body.set_axis(
            _unique([*sheet.names, *[""] * body.shape[1]][: body.shape[1]]), axis=1
        ),
        rows=sheet.body.index.to_numpy() + 1,
        frame=pd.DataFrame(index=body.index),
        skipped=Counter(sheet.skipped),
    )
    _gather(part, body, layout)
    totals = _totals(part.frame, body)
    _fill_groups(part, totals)
    _add_context(part, sheet, importing)
    _join_terms(part.frame)
    _name_courses(part.frame)
    _translate_dialect(part)
    if layout.kind in ("students", "activity"):
        for place in layout.others:
            part.frame[OTHER + part.original.columns[place]] = body[place]
    part.skip(totals, "totals")
    remedy = (
        'Put quotation marks around cells that hold the delimiter, like "18,5", '
        "or give the column a header"
    )
    part.reject(sheet.overlong[~totals], Fault("more cells than headers", "", remedy))
    if layout.kind == "wide":
        _melt(part, sheet, layout, Headers(importing))
    return part


def _unique(names: list[str]) -> list[str]:
    return [
        name if name and name not in names[:place] else f"{name} (column {place + 1})".strip()
        for place, name in enumerate(names)
    ]


def _gather(part: Part, body: pd.DataFrame, layout: Layout) -> None:
    frame = part.frame
    for field, places in layout.fields.items():
        if field not in FLAGS or layout.kind != "grades":
            join = _term_of if field == "term" else _spaced
            columns = [body[place] for place in places]
            frame[field] = cells.combine(columns, join) if len(places) > 1 else columns[0]
    flags = [(FLAG_PREFIXES[f], place) for f in FLAGS for place in layout.fields.get(f, ())]
    if flags and layout.kind == "grades":

        def status(*texts: str) -> str:
            pairs = zip(flags, texts, strict=True)
            return FLAG_SEPARATOR.join(
                prefix + text.replace(FLAG_SEPARATOR, "/")
                for (prefix, _), text in pairs
                if not is_blank(text)
            )

        frame["status"] = cells.combine([body[place] for _, place in flags], status)
    if "student_status" in frame:
        frame["status"] = frame.pop("student_status")
    if halves := [frame.pop(half) for half in ("first_name", "last_name") if half in frame]:
        frame["name"] = cells.combine(
            [*halves, *([frame["name"]] if "name" in frame and len(halves) == 1 else [])], _spaced
        )


def _spaced(*texts: str) -> str:
    return " ".join(filter(None, texts))


def _totals(frame: pd.DataFrame, body: pd.DataFrame) -> cells.Mask:
    """Rows that sum others up. A student with an id may well be called Sum."""
    keys = [frame[field] for field in ("student_id", "term", *sorted(COURSE)) if field in frame]
    found, incomplete = np.zeros((2, len(frame)), dtype=bool)
    for key in keys:
        found |= cells.where(key, _is_total)
        incomplete |= ~cells.filled(key)
    for place in body if incomplete.any() else ():
        found |= incomplete & cells.where(body[place], _is_total)
    return found


def _is_total(text: str) -> bool:
    """Capitals are a code, as in SUM 101."""
    return is_listed(text, "totals") and not (text.isupper() and len(text) < 5)


def _fill_groups(part: Part, totals: cells.Mask) -> None:
    """Reports print a term or a student only on a group's first row."""
    for field in ("student_id", "year", "term"):
        if field not in part.frame or part.kind not in ("grades", "offerings"):
            continue
        column = part.frame[field][~totals]
        given = cells.filled(column)
        if given.all() or not given[0]:
            continue
        printed = cells.codes(column)
        repeats = given[1:] & (printed[1:] == printed[:-1])
        if "student_id" in part.frame and field != "student_id":
            repeats &= np.diff(cells.codes(part.frame["student_id"][~totals])) == 0
        groups_with_more = (given[:-1] & ~given[1:]).sum()
        # One gap in a tidy column is a missing value, not a way of printing.
        is_style = (groups_with_more > 1 and (~given).mean() >= 0.3) or field not in map(
            str.lower, part.mapping
        )
        if is_style and (~given).mean() >= 0.25 and not repeats.any():
            part.frame[field] = cells.fill_down(
                cells.choose(totals, cells.constant("", part.frame.index), part.frame[field])
            )
            part.notes.append(f"{(~given).sum():,} rows take their {field} from the row above.")


def _add_context(part: Part, sheet: Sheet, importing: Importing) -> None:
    """What the titles, and then the operator, say of rows that do not say it themselves."""
    if part.kind in ("students", "courses", "staff"):
        return
    frame, columns = part.frame, set(part.frame)
    columns |= COURSE if columns & COURSE or part.kind != "grades" else set()
    for field, said in sheet.context.items():
        if field in FIELDS_OF[part.kind] and (field not in columns or field == "term"):
            said = said.set_axis(frame.index)
            used = (
                ~cells.filled(frame[field]) if field in frame else np.ones(len(frame), dtype=bool)
            )
            # A title's term is not for stray blanks among rows that name their own.
            if used.all():
                frame[field] = part.original[field] = said
                part.notes.append(
                    f"{field} is taken from a title: {', '.join(cells.distinct(said)[:4])}."
                )
    for field, own in WHOLE_FILE.items():
        named = set(frame) & (COURSE if field == "course_id" else {field})
        wanted = field != "course_id" or part.kind in ("grades", "offerings")
        if (
            getattr(importing, own)
            and wanted
            and not named
            and field in (*FIELDS_OF[part.kind], "term")
        ):
            frame[field] = part.original[field] = cells.constant(
                getattr(importing, own), frame.index
            )


def _join_terms(frame: pd.DataFrame) -> None:
    if "year" in frame:
        year = frame.pop("year")
        frame["term"] = cells.combine([year, frame["term"]], _term_of) if "term" in frame else year


def _term_of(*pieces: str) -> str:
    year, *rest = (re.sub(r"^(\d+)\.0$", r"\1", plain(piece)) for piece in pieces)
    season = " ".join(rest)
    if not season or not year or (spelling_of(season) and len(season) > 3):
        return season
    return f"{year}-{season}" if season.isdecimal() and year[-1].isdigit() else f"{year} {season}"


def _name_courses(frame: pd.DataFrame) -> None:
    if "subject" in frame:
        halves = [frame.pop("subject"), frame.pop("number")]
        frame["course_id"] = cells.combine(
            halves, lambda a, b: f"{a} {b.removesuffix('.0')}" if a and b else ""
        )
    if "course" in frame:
        either = frame.pop("course")
        field = "course_title" if "course_id" in frame else "course_id"
        if field not in frame:
            frame[field] = either
    if "course_id" not in frame and "course_title" in frame:
        frame["course_id"] = frame["course_title"]
    if "course_id" in frame and cells.where(frame["course_id"], _CODE_AND_NAME.fullmatch).any():
        both = frame["course_id"]
        frame["course_id"] = cells.recode(both, lambda text: _code_and_name(text)[0])
        titles = frame.get("course_title", both)
        frame["course_title"] = cells.recode(titles, lambda text: _code_and_name(text)[1])


def _code_and_name(text: str) -> tuple[str, str]:
    both = _CODE_AND_NAME.fullmatch(text)
    return (both[1].strip(), both[2]) if both else (text, text)


def _translate_dialect(part: Part) -> None:
    for dialect in shipped("headers")["dialects"] if "grade" in part.frame else ():
        has_headers = {*map(bare, dialect["headers"])} <= {*map(bare, part.mapping)}
        written, words = cells.distinct(part.frame["grade"]), dialect["grades"]
        if has_headers and not {*written} & {*dialect["unless"]}:
            meant = [words.get(w.upper(), w) for w in cells.categories(part.frame["grade"])]
            part.frame["grade"] = cells.coded(
                meant, cells.codes(part.frame["grade"]), part.frame.index
            )
            part.notes += [
                f'The grade "{w}" is read as "{words[w]}".' for w in written if w in words
            ]


def _melt(part: Part, sheet: Sheet, layout: Layout, headers: Headers) -> None:
    """A row per filled cell. An empty one is a course not taken."""
    courses = {place: _course_of(sheet.names[place]) for place in layout.others}
    for field in ("credits", "category"):
        labelled = np.zeros(len(part.frame), dtype=bool)
        for name in {"student_id", "name"} & {*part.frame}:
            labelled |= cells.lookup(part.frame[name], headers.field, object) == field
        for row in part.frame.index[labelled]:
            for place, course in courses.items():
                course[field] = part.original.iat[row, place]
        part.skip(labelled, "header rows")
    pieces, rows = [], [np.empty(0, dtype=np.intp)]
    for place, course in courses.items():
        grades = part.original.iloc[part.frame.index, place]
        taken = ~cells.where(grades, lambda text: is_blank(text) or text in ("/", "---"))
        piece = part.frame[taken].assign(grade=grades[taken])
        pieces.append(
            piece.assign(**{f: cells.constant(v, piece.index) for f, v in course.items()})
        )
        rows.append(part.rows[piece.index])
    names = dict.fromkeys(
        [*part.frame, "course_id", "grade", *(f for c in courses.values() for f in c)]
    )
    # Rows already set aside keep their places, in front of the cells.
    aside = list(part.faulty)
    long = cells.stack(pieces, names)
    front = part.original.iloc[aside]
    part.original = cells.stack([front, long], dict.fromkeys([*long, *(front if aside else ())]))
    part.rows = np.concatenate([part.rows[aside], *rows])
    part.faulty = dict(enumerate(part.faulty.values()))
    part.frame = long.set_axis(long.index + len(aside))


def _course_of(header: str) -> dict[str, str]:
    """From "MATH101", "[code]name" or "name/必修课/3.25"."""
    course = {}
    pieces = [piece.strip() for piece in re.split("[/／∕]", header)]
    if len(pieces) > 2 and number(pieces[-1]) is not None and number(pieces[-2]) is None:
        header, course = "/".join(pieces[:-2]), {"category": pieces[-2], "credits": pieces[-1]}
    elif len(pieces) == 2 and category_of(pieces[1], Importing()):
        header, course = pieces[0], {"category": pieces[1]}
    code, title = _code_and_name(header)
    return course | {"course_id": code} | ({"course_title": title} if title != code else {})
