"""What kind of file a sheet is, and whether it has all that this kind needs."""

from dataclasses import replace

from storage.importing.columns.groups import unstacked
from storage.importing.columns.layout import WHOLE_FILE, Clues, Layout, clues_in, declared_kind
from storage.importing.columns.mapping import COURSE, Fields, Unsettled
from storage.importing.file_kinds import FILE_KINDS, coursework
from storage.importing.file_kinds.kind import FileKind
from storage.importing.formats.sheets import Sheet
from storage.importing.gradebooks.signs import as_coursework
from storage.importing.headers import OWN, Headers, bare
from storage.importing.options import Importing
from storage.importing.values.results import Grader, setting
from storage.importing.vocabulary import shipped


def trusted_layout(sheet: Sheet, importing: Importing, grader: Grader) -> tuple[Sheet, Layout]:
    """With the sheet in the form that the layout speaks of."""
    declared = declared_kind(sheet, importing)
    for kind in FILE_KINDS.values():
        if declared in ("", kind.name) and (tidy := kind.reshape(sheet, importing)):
            return tidy, _laid_out(kind, clues_in(tidy, importing, grader))
    sheet = unstacked(sheet, Headers(importing))
    try:
        layout = layout_of(sheet, importing, grader)
    except Unsettled as unsettled:
        # Its remedy would lead a gradebook into the results.
        if unsettled.kind != coursework.KIND.name and (
            tidy := as_coursework(sheet, None, importing)
        ):
            return tidy, _laid_out(coursework.KIND, clues_in(tidy, importing, grader))
        raise
    kind = FILE_KINDS[layout.kind]
    if not kind.holds_coursework and (tidy := as_coursework(sheet, layout, importing)):
        return tidy, _laid_out(coursework.KIND, clues_in(tidy, importing, grader))
    if kind.check_columns:
        kind.check_columns(sheet, layout, importing, grader)
    return sheet, layout


def layout_of(sheet: Sheet, importing: Importing, grader: Grader) -> Layout:
    clues, declared = clues_in(sheet, importing, grader), declared_kind(sheet, importing)
    for kind in FILE_KINDS.values():
        if kind.name == declared or (not declared and kind.fits(_seen_by(kind, clues))):
            return _laid_out(kind, clues)
    line = setting("exports.columns", "HEADER", '"student_id"')
    raise Unsettled(
        sheet,
        f"no column names a student or a course. Say which does, like {line}; "
        "if the headers look garbled, set `encoding` under [exports]",
        "student_id",
    )


def _seen_by(kind: FileKind, clues: Clues) -> Clues:
    """A kind's own headers mean nothing in other files, and in its own outrank the shared ones."""
    spellings = shipped("headers")["own_fields"].get(kind.name, {})
    known = {bare(name): own for own, names in spellings.items() for name in (own, *names)}
    headers, names = Headers(clues.importing), clues.sheet.names
    found: Fields = {}
    for place, name in sorted(enumerate(names), key=lambda each: each[1] not in spellings):
        meant, rank = headers.identify(name) or ("", 0)
        if own := (meant in spellings and meant) if rank == OWN else known.get(bare(name)):
            found.setdefault(own, [place])
    claimed = [[], *found.values()]
    # A department's column can also be the first half of the course's id.
    kept = ("subject", "course_id")
    shared = {f: places for f, places in clues.fields.items() if places not in claimed or f in kept}
    return replace(clues, fields=shared | found)


def _laid_out(kind: FileKind, clues: Clues) -> Layout:
    clues, sheet = _seen_by(kind, clues), clues.sheet
    used = {f: places for f, places in clues.fields.items() if f in (*kind.needs, *kind.optional)}
    given = {*used, *sheet.context}
    given |= {name for name, own in WHOLE_FILE.items() if getattr(clues.importing, own)}
    given |= {"course_id"} if given & COURSE else set()
    given |= {"term"} if "year" in given else set()
    for lacking in (name for name in kind.needs if name not in given):
        remedy = "Say which does, like " + setting("exports.columns", "HEADER", f'"{lacking}"')
        if own := WHOLE_FILE.get(lacking):
            remedy += f", or give the whole file's {own} with --{own}"
        remedy += kind.advice(sheet, used, lacking)
        cause = f"this is {kind.called or f'a {kind.name} file'}, but no column holds {lacking}"
        raise Unsettled(sheet, f"{cause}. {remedy}", lacking, kind.name)
    return kind.lay_out(clues, Layout(kind.name, used))
