"""A row's term, from the pieces that a file, its name and the operator give."""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePath

import pandas as pd

from storage.errors import Refusal
from storage.importing.columns.mapping import Unsettled
from storage.importing.columns.unread import may_matter
from storage.importing.formats.sheets import Sheet
from storage.importing.headers import Headers
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import setting
from storage.importing.values.term_spellings import Spelling, spelling_of
from storage.importing.values.terms import OTHER_HALF, own_terms
from storage.importing.vocabulary import fold, is_listed, plain

SEASONS = 4  # a year has no more; higher numbers count a student's semesters
LONGEST_STUDY = 16  # semesters
_ROMAN = {numeral: n for n, numeral in enumerate(("v", "vi", "vii", "viii", "ix", "x"), 5)}
_ROMAN |= dict(zip("五六七八九十", range(5, 11), strict=True))
_A_YEAR = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:[-_/ ]?((?:19|20)\d\d)|[-_](\d\d))?(?!\d)")
# Dates, course codes and cohorts have years in them too.
_NO_YEAR = re.compile(
    r"(?<!\d)(?:\d{4}[-_. 年]\d\d?[-_. 月]\d\d?|\d\d?[-_.]\d\d?[-_.]\d{4})(?!\d)"
    r"|(?<![A-Za-z])(?!AY)[A-Z]{2,4}\d{4}|\d{4} ?[级級届屆]"
    r"|(?i:(?:cohort|intake|batch|class.of|entry)[-_ ]?\d{4}(?:[-_]\d{2,4})?)"
    r"|(?i:\d{4}[-_ ]?(?:cohort|intake|batch))"
)


def settle_terms(part: Part, sheet: Sheet, importing: Importing) -> None:
    frame = part.frame
    if "year" in frame:
        _join_years(part)
    if "term" not in frame:
        return
    if "term" not in part.mapping.values() and importing.term in cells.distinct(frame["term"]):
        if importing.term_is_standing:
            _check_against_name(sheet, importing.term, f'`term = "{importing.term}"`')
        return
    yearless = [text for text in cells.distinct(frame["term"]) if names_no_year(text)]
    if not yearless:
        return
    before, translate = frame["term"], own_terms(importing)
    # The term is stored, and not the word, which next year's file will use for another.
    pinned = {text: translate(text) for text in yearless if spelling_of(translate(text))}
    given = None if importing.term_is_standing else spelling_of(importing.term)
    for text, term in pinned.items():
        if given and (spelling := spelling_of(term)):
            year = given.year + (given.spans_two_years and _is_after_new_year(spelling))
            pinned[text] = spelling.years_later(year - spelling.year)
        else:
            _check_against_name(sheet, term, setting("exports.terms", text, f'"{term}"'))
            part.pinned_terms.add(text)
    frame["term"] = cells.recode(before, lambda text: pinned.get(text, text))
    seasons = [text for text in yearless if text not in pinned]
    if seasons and not _count_from_cohort(part, sheet, seasons, importing):
        _add_year(part, sheet, seasons, importing)
    # Rows that are set aside leave the file's name behind.
    for header in [name for name, field in part.mapping.items() if field == "term"][:1]:
        part.original[header] = frame["term"]


def names_no_year(term: str) -> bool:
    return bool(term) and not spelling_of(term) and not re.search(r"\d\d.*\d|\D\d\d|\d\d\D", term)


def term_of(*pieces: str) -> str:
    year, *rest = (re.sub(r"^(\d+)\.0$", r"\1", plain(piece)) for piece in pieces)
    season = " ".join(rest)
    if not season or not year or (spelling_of(season) and len(season) > 3):
        return season
    return f"{year}-{season}" if season.isdecimal() and year[-1].isdigit() else f"{year} {season}"


def _join_years(part: Part) -> None:
    frame = part.frame
    years = frame.pop("year")
    headers = [name for name, field in part.mapping.items() if field == "year"]
    is_academic = any(is_listed(name, "academic_years") for name in headers)

    def joined(year: str, season: str) -> str:
        term = term_of(year, season)
        spelling = spelling_of(term)
        is_open = spelling and spelling.form == "named" and not spelling.spans_two_years
        # The spring of academic year 2023 comes after its autumn. 24/SP has a year of its own.
        is_academic_term = is_academic and is_open and term != plain(season) and term[0].isdigit()
        return f"AY{term}" if is_academic_term else term

    frame["term"] = cells.combine([years, frame["term"]], joined) if "term" in frame else years


def _year_in(name: str) -> str:
    """The one year that a file's or a sheet's name gives, like 2023 or 2023-2024."""
    years = set()
    for year, end, short_end in _A_YEAR.findall(_NO_YEAR.sub(" ", plain(name))):
        following = str(int(year) + 1)
        if not following.endswith(end or short_end):
            return ""
        years.add(f"{year}-{following}" if end or short_end else year)
    return years.pop() if len(years) == 1 else ""


def _named_year(sheet: Sheet) -> str:
    return _year_in(sheet.grid.sheet) or _year_in(PurePath(sheet.grid.file).stem)


def _is_after_new_year(spelling: Spelling) -> bool:
    """Spring 2023 belongs to 2022-2023."""
    is_dated = spelling.form == "named" and not spelling.spans_two_years
    return is_dated and spelling.season not in ("fall", "wise")


def check_pinned_terms(parts: Sequence[Part], stored: Collection[str]) -> None:
    """A term that is stored under a bare word moves with its line, and takes in each new year."""
    for part in parts:
        for word in sorted(part.pinned_terms & {*stored})[:1]:
            raise Refusal(
                f'{part.source}: the store holds a term called "{word}", and these rows would be '
                "written over it whatever their year. Keep its line under [exports.terms] at the "
                "year of the stored rows, and give this file's year with --term YEAR."
            )


def _check_against_name(sheet: Sheet, term: str, line: str) -> None:
    """A line written for last year's file would put this year's rows over last year's."""
    year, spelling = _named_year(sheet), spelling_of(term)
    if not year or not spelling or not 1900 < spelling.year < 2100:
        return
    first = int(year[:4])
    if "-" in year:
        agrees = spelling.year == first + _is_after_new_year(spelling)
    else:
        agrees = first in (spelling.year, spelling.year + spelling.spans_two_years)
    numbered = re.search(rf"{first}[-_.]([1-4])(?![\d_.-]?\d)", sheet.grid.file)
    if numbered and spelling.form == "numbered":
        agrees &= numbered[1] == spelling.season
    if not agrees:
        raise Unsettled(
            sheet,
            f"the line {line} puts these rows in {term}, which the file's name contradicts. "
            "Give this file's term with --term; beside a column of seasons, its year is enough",
        )


def _add_year(part: Part, sheet: Sheet, seasons: list[str], importing: Importing) -> None:
    _check_no_year_column(part, sheet, importing)
    year, origin = _named_year(sheet), "the file's name"
    given = spelling_of(importing.term) if not (importing.term_is_standing and year) else None
    if given and given.form != "named":
        is_whole = given.form == "year" or len(given.text) == 4
        year = given.text if is_whole else given.text[: given.year_places[-1][1]]
        origin = "the term given"
    has_study_years = _study_years(part, importing) is not None
    if not year or has_study_years or any(counted_semester(text) > SEASONS for text in seasons):
        return
    terms = {text: term_of(year, text) for text in seasons}
    part.frame["term"] = cells.recode(part.frame["term"], lambda text: terms.get(text, text))
    part.notes.append(f"The year comes from {origin}: {', '.join([*terms.values()][:4])}.")


def _check_no_year_column(part: Part, sheet: Sheet, importing: Importing) -> None:
    """One year for the whole file would merge those that an unread column keeps apart."""
    for name in part.unread:
        if name in part.original and may_matter(name, Headers(importing)):
            years = [text for text in cells.distinct(part.original[name])[:100] if text]
            if years and all(map(_A_YEAR.fullmatch, years)):
                line = setting("exports.columns", name, '"year"')
                cause = f'the terms name no year, and "{name}" is not read but holds "{years[0]}"'
                remedy = f'If that is their year, add {line}; if not, map it to "ignore"'
                raise Unsettled(sheet, f"{cause}. {remedy}", "year", part.kind, name)


def counted_semester(text: str) -> int:
    """From "5", "Sem 5", "5th", "V" or 第五学期. 0 for anything else."""
    spelling = spelling_of(term_of("2000-2001", text))
    if spelling and spelling.season.isdecimal():
        return int(spelling.season)
    return _ROMAN.get(re.sub(r"semester|sem|term|[第学學期.-]", "", fold(text)), 0)


def _study_years(part: Part, importing: Importing) -> pd.Series | None:
    """Where a student has rows in several years of study, the file is not about one year."""
    headers = Headers(importing)
    for name in part.unread if "student_id" in part.frame else ():
        is_year = headers.field(name) == "year" or is_listed(name, "study_years")
        if is_year and name in part.original:
            years, students = part.original[name], part.frame["student_id"]
            are_several = len(cells.groups([students, years])[1]) > len(cells.distinct(students))
            if are_several and all(
                counted_semester(text) for text in cells.distinct(years) if text
            ):
                return years
    return None


def _count_from_cohort(part: Part, sheet: Sheet, seasons: list[str], importing: Importing) -> bool:
    """Semester 5 of the 2021 cohort is 2023-1."""
    frame, counted = part.frame, {text: counted_semester(text) for text in seasons}
    highest = max(counted.values())
    if "cohort" not in frame or not 0 < highest <= LONGEST_STUDY:
        return False
    header = next((name for name, field in part.mapping.items() if field == "term"), "")
    usual = 0 if is_listed(header, "short_terms") else 2
    has_year = bool(importing.term or _named_year(sheet))
    is_evident = highest > SEASONS or (highest == SEASONS and not has_year)
    years = _study_years(part, importing) if highest < SEASONS else None
    each = importing.semesters_a_year or (usual if is_evident else 0)
    if not each and years is None:
        return False

    def term(cohort: str, text: str, study_year: str = "") -> str:
        start, semester = _first_term(cohort), counted.get(text)
        if not start or not semester:
            return text
        if years is not None:
            later = counted_semester(study_year) - 1
            return f"{start[0] + later}-{semester}" if study_year else text
        later, season = divmod(start[1] + semester - 1, each)
        return f"{start[0] + later}-{season + 1}"

    columns = [frame["cohort"], frame["term"], *([] if years is None else [years])]
    first = [cells.texts(column.iloc[:1])[0] for column in columns]
    frame["term"] = cells.combine(columns, term)
    part.notes.append(
        f'Terms are counted from the cohort: "{first[1]}" of "{first[0]}" is {term(*first)}.'
    )
    return True


def _first_term(cohort: str) -> tuple[int, int] | None:
    """The academic year of entry, and how many of its terms had passed."""
    spelling = spelling_of(cohort)
    if spelling and spelling.form == "numbered" and spelling.season in ("1", "2", "3"):
        return spelling.year, int(spelling.season) - 1
    if spelling and spelling.form == "named":
        if spelling.season not in OTHER_HALF:
            return None
        is_second = spelling.season in ("spring", "sose")
        return spelling.year - (is_second and not spelling.spans_two_years), int(is_second)
    year = re.match(r"(19|20)\d\d(?!\d)", plain(cohort))
    return (int(year[0]), 0) if year else None
