"""A university's terms in time order, however it spells them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from storage.errors import Refusal
from storage.importing.options import Importing
from storage.importing.values.term_spellings import Spelling, spelling_of
from storage.importing.vocabulary import fold

# Where a named season falls among an academic year's numbered terms 1, 2 and 3.
NORTH = {
    "fall": 1, "wise": 1, "interim": 1.4, "winter": 1.5, "spring": 2, "sose": 2,
    "summer": 3, "summer1": 3.1, "summer2": 3.2,
}  # fmt: skip
SOUTH = NORTH | {"summer": 0.4, "summer1": 0.5, "summer2": 0.6}
BREAKS = ("interim", "summer", "summer1", "summer2")
OTHER_HALF = {"fall": "Spring", "spring": "Fall", "wise": "SoSe", "sose": "WiSe"}
_SHORT_YEAR = re.compile(r"([0-9]{4})/([0-9])")
_WRITTEN_YEAR = re.compile(r"(?:AY)?(?:19|20)\d\d(?:[-/]\d\d(?:\d\d)?)?(?!\d)")

Place = tuple[int, float]  # the academic year, and the position in it


@dataclass(frozen=True)
class Term:
    label: str
    year: int  # academic
    season: str
    summer: bool


def own_terms(importing: Importing) -> Callable[[str], str]:
    """Applies the operator's names, for whole terms or for a season's word within them."""
    own = {fold(name): term for name, term in importing.terms.items()}

    def season(word: re.Match[str]) -> str:
        return f" {own[fold(word[0])]} " if fold(word[0]) in own else word[0]

    def translate(label: str) -> str:
        if fold(label) in own:
            return own[fold(label)]
        year, words = year_and_season(label)
        if year and fold(words) in own and not spelling_of(own[fold(words)]):
            return f"{year} {own[fold(words)]}"
        return re.sub(r"[^\W\d_]+", season, label).strip()

    return translate


def year_and_season(label: str) -> tuple[str, str]:
    """From "2023-24 Erstes Halbjahr", in either order. No year unless words remain."""
    year = _WRITTEN_YEAR.search(label)
    words = label.replace(year[0], "", 1).strip(" -/,") if year else label
    return (year[0], words) if year and any(map(str.isalpha, words)) else ("", label)


class Calendar:
    """Reads each label in the light of all the others: 2024W depends on whether there is a fall."""

    def __init__(self, labels: Iterable[str], importing: Importing) -> None:
        self._importing = importing
        self._translate = own_terms(importing)
        self._labels = list(dict.fromkeys(filter(None, labels)))
        # 2024/5 is a whole year, unless it stands beside 2024/1; 2021/2 alone is a semester.
        short = [*filter(None, (_SHORT_YEAR.fullmatch(self._translate(t)) for t in self._labels))]
        self._has_short_years = any(found[2] not in "123" for found in short) and all(
            (int(found[1]) + 1) % 10 == int(found[2]) for found in short
        )
        spellings = [s for s in map(self._spelling, self._labels) if s]
        seasons = {s.season for s in spellings if s.form == "named"}
        self._winter_starts_year = "winter" in seasons and "fall" not in seasons
        self._summer_is_regular = self._winter_starts_year and "spring" not in seasons
        self._has_numbered = any(s.form == "numbered" and not s.spans_two_years for s in spellings)
        codes = [s for s in spellings if s.form == "code" and len(s.text) == 4]
        self._peoplesoft = any(210 <= s.year < 240 for s in codes)
        self._taiwanese = all(s.season in "01234" for s in codes if s.year < 190)

    def place(self, label: str) -> Place | None:
        """Two labels with the same place are the same term. None if it cannot be read."""
        reading = self._read(label)
        return reading[1] if reading else None

    def is_whole_year(self, label: str) -> bool:
        reading = self._read(label)
        return reading is not None and reading[0].season == ""

    def terms(self, latest_graded: str = "") -> tuple[Term, ...]:
        """Those seen, and their seasons over the two years to come."""
        seen = self._placed(self._labels)
        if not seen:
            return ()
        now, last_year = self.place(latest_graded) or min(seen), max(seen)[0]
        recent = [term for term in seen.values() if term.year >= now[0] - 2]
        patterns = [term.label for term in recent] + self._other_half(list(seen.values()))
        later = (
            spelling.years_later(years)
            for spelling in filter(None, map(self._spelling, reversed(patterns)))
            for years in range(min(last_year - now[0], 10) + 5)
        )
        coming = {
            place: term
            for place, term in self._placed(later).items()
            if place > now and term.year <= last_year + 2
        }
        return tuple(term for _, term in sorted((coming | seen).items()))

    def check_one_system(self) -> None:
        """2024-1 may be the spring or the autumn of 2024, so it cannot stand beside Fall 2024."""
        systems: dict[str, dict[int, str]] = {"named": {}, "numbered": {}, "code": {}}
        for label in self._labels:
            spelling, place = self._spelling(label), self.place(label)
            if (
                spelling
                and place
                and not spelling.spans_two_years
                and not self.is_whole_year(label)
            ):
                plain_code = spelling.form == "code" and len(spelling.season) == 1
                systems["numbered" if plain_code else spelling.form][place[0]] = label
        for one, other in (("named", "numbered"), ("named", "code"), ("numbered", "code")):
            for year in systems[one].keys() & systems[other].keys():
                first, second = systems[one][year], systems[other][year]
                raise Refusal(
                    f'The terms "{first}" and "{second}" are counted in different ways, so their '
                    "order is unknown. Spell all terms one way, or translate each of one kind, "
                    f'like `"{second}" = "TERM"` under [exports.terms], with the term that it '
                    f'means, spelt like "{first}".'
                )

    def _spelling(self, label: str) -> Spelling | None:
        text = self._translate(label)
        if self._has_short_years and (found := _SHORT_YEAR.fullmatch(text)):
            return Spelling(text, "year", int(found[1]), "", True, (found.span(1), found.span(2)))
        return spelling_of(text)

    def _placed(self, labels: Iterable[str]) -> dict[Place, Term]:
        placed: dict[Place, Term] = {}
        for term, place in filter(None, map(self._read, labels)):
            placed.setdefault(place, term)
        return placed

    def _read(self, label: str) -> tuple[Term, Place] | None:
        spelling = self._spelling(label)
        if spelling is None:
            return None
        year, season, summer = spelling.year, spelling.season, False
        if spelling.form == "named":
            year, position, summer = self._named(spelling)
        else:
            if spelling.form == "code":
                year, season = self._decoded(spelling)
            elif self._has_numbered and (month := re.fullmatch(r"\d{4}-([01]\d)", spelling.text)):
                season = str(int(month[1]))  # 2000-01 beside 2000-02 is no year 2000/01
            position = float(season.replace("-", ".") or 0)
        return Term(label, year, season, summer), (year, position)

    def _named(self, spelling: Spelling) -> tuple[int, float, bool]:
        season = spelling.season
        if self._importing.southern_seasons:
            return spelling.year, SOUTH[season], season in (*BREAKS, "winter")
        position = 1 if season == "winter" and self._winter_starts_year else NORTH[season]
        after_new_year = position > 1 and not spelling.spans_two_years
        is_break = season in BREAKS and not (season == "summer" and self._summer_is_regular)
        return spelling.year - after_new_year, position, is_break

    def _decoded(self, code: Spelling) -> tuple[int, str]:
        """A code's year is read only as far as needed to count years; its season stays a code."""
        if len(code.text) == 4 and 195 <= code.year < 210 and not self._peoplesoft:
            return int(code.text), ""
        if code.year > 1000:
            return code.year, code.season
        if code.year >= 190:
            return code.year + 1800, code.season
        return code.year + (1911 if self._taiwanese else 1900), code.season

    def _other_half(self, seen: Sequence[Term]) -> list[str]:
        """One term alone does not show the university's seasons, but most have two."""
        spelling = self._spelling(seen[0].label)
        if len(seen) > 1 or spelling is None:
            return []
        if spelling.season in OTHER_HALF:
            return [f"{OTHER_HALF[spelling.season]} {seen[0].year}"]
        if spelling.season in ("1", "2") and spelling.text.endswith(spelling.season):
            return [spelling.text[:-1] + str(3 - int(spelling.season))]
        return []


def find_term(text: str, terms: Sequence[Term]) -> Term | None:
    """The term that someone means who types `text`, in any spelling."""
    by_label: Mapping[str, Term] = {fold(term.label): term for term in terms}
    if fold(text) in by_label:
        return by_label[fold(text)]
    calendar = Calendar([*(term.label for term in terms), text], Importing())
    place = calendar.place(text.strip())
    return next((term for term in terms if place and calendar.place(term.label) == place), None)
