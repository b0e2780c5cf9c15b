"""One term as it is spelt, before the university's other terms settle what it leaves open."""

import re
from dataclasses import dataclass
from functools import cache

from storage.importing.vocabulary import fold, plain, value_words

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_END = r"[-/~_至](?P<end>(?:19|20)?\d\d)(?!\d)"
_TAIWAN = r"(?P<year>1[0-4]\d|[6-9]\d)"
_GAP = r"[-\s./_,:()#]*"
_SEASON = r"(?P<season>[^\W\d_][^\d]*?\d?|\d{1,2}(?:-\d)?|\d(?:st|nd|rd|th) *)"
_NAME = r"(?P<season>[^\W\d_]{1,8})"
# Tried in turn on a label whose filler words are blanked out.
_FORMS = [
    re.compile(f"{_GAP}{form}{_GAP}")
    for form in (
        rf"{_YEAR}{_END}{_GAP}{_SEASON}",
        rf"{_YEAR}/(?P<end>\d) +{_SEASON}",
        rf"{_YEAR}(?P<end>(?:19|20)\d\d)(?P<season>\d\d?)",
        rf"{_YEAR}(?!\d){_END}",
        rf"{_YEAR}(?!\d){_GAP}{_SEASON}",
        rf"{_SEASON}{_GAP}{_YEAR}(?:{_END})?",
        rf"{_NAME}{_GAP}'?(?P<year>\d\d)(?:/(?P<end>\d\d))?",
        rf"(?P<year>[0-5]\d)(?:[-/](?P<end>\d\d))?{_GAP}{_NAME}",
        rf"{_TAIWAN}(?!\d){_GAP}{_SEASON}",
    )
]
_ACADEMIC = re.compile(r"[学學]年|^AY", re.IGNORECASE)
_CODES = [
    re.compile(form)
    for form in (
        rf"{_YEAR}(?P<season>\d{{1,3}})",
        r"(?P<year>\d{3})(?P<season>\d{1,2})",
        r"(?P<year>\d{2})(?P<season>\d)",
    )
]


@dataclass(frozen=True)
class Spelling:
    text: str
    form: str  # named, numbered, year (a whole one) or code (only digits)
    year: int  # as the calendar counts, but as written in a code
    season: str
    spans_two_years: bool
    year_places: tuple[tuple[int, int], ...]

    def years_later(self, years: int) -> str:
        text = self.text
        for start, stop in reversed(self.year_places):
            digits = str(int(text[start:stop]) + years).zfill(stop - start)
            digits = digits[-1] if stop - start == 1 else digits  # 2028/9, 2029/0
            text = text[:start] + digits + text[stop:]
        return text


@cache
def spelling_of(label: str) -> Spelling | None:
    text = plain(label)
    if len(text) > 60:
        return None
    if text.isdecimal() and len(text) <= 7:
        code = next(filter(None, (form.fullmatch(text) for form in _CODES)), None)
        if not code:
            return None
        return Spelling(text, "code", int(code["year"]), code["season"], False, (code.span(1),))
    bare = _fillers().sub(lambda filler: " " * len(filler[0]), text.lower())
    if year := re.fullmatch(rf"\s*(?:{_YEAR}|(?P<taiwan>1[0-4]\d))\s*", bare):
        place = year.span("year" if year["year"] else "taiwan")
        return Spelling(text, "year", _calendar_year(year[0].strip()), "", False, (place,))
    matches = filter(None, (form.fullmatch(bare) for form in _FORMS))
    return next(filter(None, (_spelling(text, match) for match in matches)), None)


def _spelling(text: str, match: re.Match[str]) -> Spelling | None:
    year, end = _calendar_year(match["year"]), match.groupdict().get("end")
    if end and not str(year + 1).endswith(end):
        return None
    places = (match.span("year"), match.span("end")) if end else (match.span("year"),)
    if "season" not in match.groupdict():
        return Spelling(text, "year", year, "", True, places)
    word = fold(match["season"]).strip("-./_,:()")
    # FA2002's neighbour S12004 is a first summer session; 2024 S1 is a first semester.
    if re.fullmatch(r"S\d{5}", text.upper()):
        word = f"summer{word[1]}"
    season = value_words("seasons").get(word, re.sub(r"^[stq](?=\d$)|^0(?=\d)", "", word))
    if re.fullmatch(r"\d{1,2}(-\d)?", season):
        return Spelling(text, "numbered", year, season, bool(end), places)
    # H is summer in Taiwan, but autumn in Norway and winter in Quebec.
    if word not in value_words("seasons") or (word == "h" and not 60 <= int(match["year"]) < 150):
        return None
    if len(match["year"]) == 2 and word.isascii() and word != "h":
        year = int(match["year"]) + (1900 if int(match["year"]) >= 60 else 2000)  # FA98, not Taiwan
    in_academic_year = bool(end) or len(match["year"]) == 3 or bool(_ACADEMIC.search(text))
    return Spelling(text, "named", year, season, in_academic_year or word == "h", places)


def _calendar_year(digits: str) -> int:
    year = int(digits)
    return year if year > 1000 else year + (2000 if year < 60 else 1911)


@cache
def _fillers() -> re.Pattern[str]:
    words = (
        rf"(?<![a-z])(?<!j-){word}(?![a-z])" if word.isascii() else word
        for word in value_words("term_fillers")
    )
    return re.compile("|".join(words))
