"""Which field a header names, and where a sheet's header stands."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from storage.importing.options import Importing
from storage.importing.vocabulary import plain, shipped

HEADER_ROWS = 50  # how far down a header is looked for
OWN = -1  # the rank of a header that the operator has mapped


@dataclass(frozen=True)
class Header:
    first_row: int
    last_row: int
    names: list[str]


class Headers:
    def __init__(self, importing: Importing) -> None:
        self._own = {bare(name): (field, OWN) for name, field in importing.columns.items()}

    def identify(self, name: str) -> tuple[str, int] | None:
        """The field, and the header's rank among that field's headers."""
        if not name or len(name) > 200:
            return None
        return self._own.get(bare(name)) or _shipped_field(name)

    def field(self, name: str) -> str:
        return (self.identify(name) or ("", 0))[0]

    def resembles(self, name: str) -> str:
        """The field that an unknown header ends in, as REG_ALU_MATRICULA does. Only a hint."""
        words = re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", name)
        endings = (" ".join(words[start:]) for start in range(1, len(words)))
        fields = (self.field(ending) for ending in endings if bare(ending) != "student")
        return next((field for field in fields if field not in ("", "bare_id", "ignore")), "")

    def score(self, names: Sequence[str]) -> int:
        # "Term:" labels the cell beside it, not those below.
        fields = {self.field(name) for name in names if not name.endswith((":", "："))}
        return len(fields - {"", "ignore"})

    def find(self, rows: Sequence[Sequence[str]]) -> Header:
        """Failing any known name, the first of the fullest rows."""
        found = [Header(place, place, list(row)) for place, row in enumerate(rows)]
        found += [
            Header(place, place + 1, self._joined(top, rows[place + 1]))
            for place, top in enumerate(rows[:-1])
            if sum(map(bool, top)) > 1 and not re.search(r"\d", "".join(rows[place + 1]))
        ]

        def merit(header: Header) -> tuple[int, bool, int]:
            is_one_row = header.first_row == header.last_row
            return self.score(header.names), is_one_row, sum(map(bool, header.names))

        best = max(found, key=merit)
        # Below the header, a row that leaves the id's column to it is the header's second half.
        for header in found[len(rows) :]:
            top, bottom = rows[header.first_row], rows[header.last_row]
            key = next((place for place, name in enumerate(top) if self.field(name)), 0)
            continues = (
                sum(map(bool, bottom)) > 1 and bottom[key] in ("", top[key]) and bottom != top
            )
            is_no_worse = self.score(header.names) >= self.score(best.names)
            if header.first_row == best.first_row and continues and is_no_worse:
                return header
        return best

    def _joined(self, top: Sequence[str], bottom: Sequence[str]) -> list[str]:
        """The lower cell names a column if the upper one heads a group of them."""
        names, group = [], ""
        # A grade under each of several groups is a class sheet's, and the groups are courses.
        graded = [bare(lower) for lower in bottom if self.field(lower) == "grade"]
        has_courses = len(graded) > len(set(graded))
        for upper, lower, following in zip(top, bottom, [*top[1:], None], strict=True):
            heads_group = not upper or upper in (group, following) or following == ""
            group = upper or (group if lower else "")
            options = (f"{group} {lower}".strip(), f"{lower} {group}".strip(), lower, upper)
            fallback = lower if heads_group and any(map(str.isalnum, lower)) else upper
            name = next((name for name in options if self.field(name)), fallback)
            names.append(options[0] if has_courses and lower and lower != upper else name)
        return names


def bare(name: str) -> str:
    """Only the letters and digits, without accents."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(filter(str.isalnum, letters)) or name


@lru_cache(maxsize=20_000)
def _shipped_field(name: str) -> tuple[str, int] | None:
    return next(filter(None, (_known().get(bare(form)) for form in _forms(name))), None)


def _forms(name: str) -> Iterator[str]:
    name = plain(name).casefold()
    yield name
    yield re.sub("|".join(shipped("headers")["prefixes"]), "", name)
    yield re.sub(r"\(.*\)|\[.*\]", "", name)
    if not name.isascii() and re.search("[a-z]{3}", name):  # a header in two languages
        yield "".join(re.findall("[\u3400-\u9fff]", name))


@cache
def _known() -> dict[str, tuple[str, int]]:
    return {
        bare(name): (field, rank)
        for field, names in shipped("headers")["fields"].items()
        for rank, name in enumerate(names)
    }
