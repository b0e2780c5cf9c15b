"""The gradebook exports of Canvas, Moodle, Gradescope, Blackboard and Brightspace."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import PurePath

from storage.importing.formats.grid import Grid
from storage.importing.gradebooks.scores import points, written
from storage.importing.gradebooks.table import (
    Row,
    Table,
    Work,
    column,
    identities,
    rows_of,
    top_rows,
)
from storage.importing.vocabulary import fold, is_listed, plain, shipped
from storage.tables.gradebooks import SUBMITTED

Students = Mapping[int, Row]

_CANVAS = re.compile(r"(.+) \(\d+\)")
_MOODLE = re.compile(r"(.+?) ?\(([^()]+)\)")
_BLACKBOARD = re.compile(r"(.+?) ?\[[^\[\]:]+: ?([^\d\]]*)([\d.,]+) ?([^\]]*)\](?: ?\|\d+)?")
_BRIGHTSPACE = re.compile(
    r"(.+?) (Points Grade|Weighted Grade|Scheme Symbol|Text Grade)(?: <(.*)>)?"
)
_MAX_POINTS = " - Max Points"


def platform_table(grid: Grid) -> Table | None:
    for place, header in top_rows(grid):
        for fits, read in PLATFORMS:
            if fits(header):
                rows = enumerate(rows_of(grid))
                students = {n: row for n, row in rows if n > place and any(row) and row != header}
                return read(header, students, PurePath(grid.file).stem)
    return None


def _is_canvas(header: Row) -> bool:
    return bool({"SIS User ID", "SIS Login ID"} & {*header}) and any(
        _CANVAS.fullmatch(name) or name.endswith("Current Score") for name in header
    )


def _canvas(header: Row, rows: Students, file: str) -> Table:
    """Canvas does not say which scores of a manually posted item are out, so none is taken to be,
    unless every student's posted total equals their unposted one."""
    about = identities(header) | {"name": [0, 1] if header[0] == "LastName" else [0]}
    about["student_id"] = [place for place, name in enumerate(header) if name == "SIS User ID"]
    ids = [p for p, name in enumerate(header) if name in ("ID", "SIS User ID", "SIS Login ID")]
    blank = [""] * len(header)
    most = next((row for row in rows.values() if row[0] == "Points Possible"), blank)
    policy = next((row for row in rows.values() if not any(row[p] for p in (0, *ids))), blank)
    students = {
        number: row
        for number, row in rows.items()
        if any(row[p] for p in ids) and not is_listed(row[0], "test_students", "gradebooks")
    }
    totals = [
        (place, header.index(posted))
        for place, name in enumerate(header)
        if "Unposted " in name and (posted := name.replace("Unposted ", "")) in header
    ]
    all_posted = bool(totals) and all(column(students, a) == column(students, b) for a, b in totals)
    work = [
        Work(
            found[1],
            # N/A stands for all scores of an item that is being marked anonymously.
            column(students, place) if "(" not in policy[place] else [SUBMITTED] * len(students),
            most[place],
            released=not policy[place] or all_posted,
        )
        for place, name in enumerate(header)
        if (found := _CANVAS.fullmatch(name)) and not most[place].startswith("(")
        if not re.search("(Current|Final|Override) (Score|Points|Grade)$", found[1]) or most[place]
    ]
    return Table("Canvas", students, about, work)


def _moodle_columns(header: Row) -> list[tuple[int, str, str]]:
    """Each column's place, name and display type, if that is known."""
    types = {
        fold(w): kind for kind, words in shipped("gradebooks")["moodle"].items() for w in words
    }
    found = ((place, _MOODLE.fullmatch(plain(name))) for place, name in enumerate(header))
    return [(place, each[1], types.get(fold(each[2]), "")) for place, each in found if each]


def _is_moodle(header: Row) -> bool:
    typed = [name for _, name, kind in _moodle_columns(header) if kind]
    return any(":" in name or is_listed(name, "moodle_totals", "gradebooks") for name in typed)


def _moodle(header: Row, students: Students, file: str) -> Table:
    """Moodle gives no maximum, but a score beside its percentage does."""
    shown: dict[str, list[tuple[str, list[str]]]] = {}
    for place, name, kind in _moodle_columns(header):
        is_total = is_listed(name, "moodle_totals", "gradebooks") and ":" not in name
        if kind and not is_total:
            shown.setdefault(name, []).append((kind, column(students, place)))
    work, unread = [], []
    for name, columns in shown.items():
        real, shares = ([c for kind, c in columns if kind == k] for k in ("real", "percentage"))
        title = name.partition(":")[2].strip() or name
        for number, scores in enumerate(real or shares):
            most = _maximum(scores, shares[number]) if real and number < len(shares) else ""
            work.append(Work(title, scores, most))
        unread += [title] * (not real and not shares)
    return Table("Moodle", students, identities(header), work, unread)


def _maximum(scores: list[str], shares: list[str]) -> str:
    pairs = zip(map(points, scores), (points(s.rstrip("% ")) for s in shares), strict=True)
    share, score = max(
        ((share, score) for score, share in pairs if score and share), default=(0, 0)
    )
    return written(round(100 * score / share, 1)) if share else ""


def _is_gradescope(header: Row) -> bool:
    is_one_item = {"SID", "Total Score", "Max Points", "Status"} <= {*header}
    return is_one_item or any(name.endswith(_MAX_POINTS) for name in header)


def _gradescope(header: Row, students: Students, file: str) -> Table:
    def under(name: str) -> list[str]:
        return column(students, header.index(name)) if name in header else [""] * len(students)

    def work(name: str, scores: list[str], most: list[str], handed_in: list[str]) -> Work:
        pairs = zip(scores, handed_in, strict=True)
        waiting = [score or SUBMITTED * bool(time) for score, time in pairs]
        return Work(
            name, waiting, Counter(filter(None, most)).most_common(1)[0][0] if any(most) else ""
        )

    found = [
        work(name, under(name), under(name + _MAX_POINTS), under(f"{name} - Submission Time"))
        for name in header
        if name + _MAX_POINTS in header
    ]
    if not found:  # one assignment's own export, in which half-marked work has a score
        pairs = zip(under("Total Score"), under("Status"), strict=True)
        scores = [SUBMITTED if status == "Ungraded" else score for score, status in pairs]
        name = file.removesuffix("_scores").replace("_", " ")
        found = [work(name, scores, under("Max Points"), under("Submission Time"))]
    return Table("Gradescope", students, identities(header), found)


def _is_blackboard(header: Row) -> bool:
    return any("[Total Pts:" in n or ("|" in n and _BLACKBOARD.fullmatch(plain(n))) for n in header)


def _blackboard(header: Row, students: Students, file: str) -> Table:
    work, unread = [], []
    for place, name in enumerate(header):
        if not (found := _BLACKBOARD.fullmatch(plain(name))):
            continue
        title, up_to, most, display = found.groups()
        scores = column(students, place)
        if up_to:  # a calculated column
            continue
        if display == "Text":
            unread.append(title)
        elif display == "Percentage":
            work.append(
                Work(title, [f"{s}%" if points(s) is not None else s for s in scores], most)
            )
        else:
            work.append(Work(title, scores, most))
    return Table("Blackboard", students, identities(header), work, unread)


def _is_brightspace(header: Row) -> bool:
    return "End-of-Line Indicator" in header or any(" Points Grade <" in name for name in header)


def _brightspace(header: Row, rows: Students, file: str) -> Table:
    students = {number: [cell.removeprefix("#") for cell in row] for number, row in rows.items()}
    shown: dict[str, dict[str, Work]] = {}
    for place, name in enumerate(header):
        if found := _BRIGHTSPACE.fullmatch(name):
            said = dict(re.findall(r"(\w+):([\d.,]+)(?= |$)", found[3] or ""))
            own, category = (points(said.get(key, "")) for key in ("Weight", "CategoryWeight"))
            weight = own if own is None or category is None else own * category / 100
            each = Work(
                found[1], column(students, place), said.get("MaxPoints", ""), written(weight)
            )
            shown.setdefault(found[1], {})[found[2]] = each
    shown = {n: w for n, w in shown.items() if not re.search("Subtotal$|Final Grade$", n)}
    work = [
        w for each in shown.values() if (w := each.get("Points Grade", each.get("Scheme Symbol")))
    ]
    unread = [name for name in shown if name not in {each.name for each in work}]
    return Table("Brightspace", students, identities(header), work, unread)


PLATFORMS: tuple[tuple[Callable[[Row], bool], Callable[[Row, Students, str], Table]], ...] = (
    (_is_canvas, _canvas),
    (_is_gradescope, _gradescope),
    (_is_blackboard, _blackboard),
    (_is_brightspace, _brightspace),
    (_is_moodle, _moodle),
)
