"""Which courses the `courses` cell of a rule means."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

from engine.degree.cells import DASH, items
from engine.degree.rules import EVERY
from engine.prerequisites.names import CourseNames, plain

CATEGORIES = {
    "core": "core|必修|[专專][业業]必修",
    "general": "general|通[识識]|公共必修|共同必修",
    "elective": "electives?|[选選]修|[专專][业業][选選]修|限[选選]",
    "free": "free|任[选選]|自由[选選]修",
}
_NOT = re.compile(r"(?:not |except |不含|不包括|除外?) ?(.+)", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*?)(\d+)([A-Za-z]*)")


@dataclass
class Pool:
    courses: tuple[str, ...] = ()
    all_but: bool = False
    faults: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


class Pools:
    def __init__(
        self,
        titles: Mapping[str, str],
        other_codes: Mapping[str, str],
        categories: Mapping[str, Mapping[str, str]],  # by programme, then course
    ) -> None:
        self.names = CourseNames(titles, other_codes)
        self._courses, self._categories = sorted(titles), categories
        codes = {**other_codes, **{course: course for course in titles}}
        self._codes = [(_tight(code), course) for code, course in sorted(codes.items())]
        self._numbers: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for code, course in self._codes:
            if found := _NUMBERED.fullmatch(code):
                self._numbers[found[1]].append((int(found[2]), course))
        self._patterns: dict[str, list[str] | None] = {}

    def read(self, cell: str, program: str) -> Pool:
        pool = Pool()
        listed: dict[str, None] = {}
        barred: set[str] = set()
        has_listed = False
        for item in self._items(cell):
            negated = None if self.names.find(item) else _NOT.fullmatch(item)
            has_listed |= not negated
            if negated:
                barred.update(self._find(negated[1], program, pool))
            elif item == EVERY:
                pool.all_but = True
            else:
                listed |= dict.fromkeys(self._find(item, program, pool))
        pool.all_but |= not has_listed
        kept = sorted(barred) if pool.all_but else [c for c in listed if c not in barred]
        pool.courses = tuple(kept)
        return pool

    def _items(self, cell: str) -> list[str]:
        """Commas part a list too, unless they are in a title."""
        found = []
        for item in map(plain, items(cell)):
            is_title = self.names.find(item) or self.names.find(_NOT.sub(r"\1", item))
            found += [item] if is_title else items(re.sub("[,、]", ";", item))
        return found

    def _find(self, item: str, program: str, pool: Pool) -> list[str]:
        if named := self.names.find(item):
            if len(named) > 1:
                pool.faults.append(f'"{item}" could be {" or ".join(named)}. Write the code')
            return list(named)
        if stated := re.fullmatch(r"(?:category|[类類][别別]) ?: ?(.+)", item, re.IGNORECASE):
            found = self._of_category(stated[1].lower(), program, pool)
        elif (matching := self._matching(item)) is not None:
            found = matching
        else:
            close = get_close_matches(item, self._courses, 1, 0.8)
            hint = f"Did you mean {close[0]}? Correct it" if close else "Correct it"
            pool.faults.append(f'no course is called "{item}". {hint}, or add it to a courses file')
            return []
        if not found:
            pool.doubts.append(f'"{item}" matches no course')
        elif item[-2:-1].isalpha() and (stem := _tight(item[:-1])) in self._numbers:
            others = sorted(p for p in self._numbers if p.startswith(stem) and p != stem)
            if others and item.endswith(EVERY):
                pool.doubts.append(
                    f'"{item}" takes {others[0]} courses too, unlike {stem}0-{stem}9999'
                )
        return found

    def _of_category(self, word: str, program: str, pool: Pool) -> list[str]:
        known = self._categories.get(program) or self._categories.get("", {})
        for category, words in CATEGORIES.items():
            if re.fullmatch(words, word):
                return [course for course in self._courses if known.get(course, "free") == category]
        pool.faults.append(f'"{word}" is no category. Write one of {", ".join(CATEGORIES)}')
        return []

    def _matching(self, item: str) -> list[str] | None:
        """None if it is no pattern."""
        if item not in self._patterns:
            self._patterns[item] = self._range(item) if EVERY not in item else self._prefix(item)
        return self._patterns[item]

    def _prefix(self, item: str) -> list[str] | None:
        stem = _tight(item).rstrip(EVERY)
        if EVERY in stem or not stem:
            return None
        # Case counts where it can, since M and m may be two departments.
        exact = [course for code, course in self._codes if code.startswith(stem)]
        return exact or [
            c for code, c in self._codes if code.casefold().startswith(stem.casefold())
        ]

    def _range(self, item: str) -> list[str] | None:
        for dash in re.finditer(DASH, item):
            low = _NUMBERED.fullmatch(_tight(item[: dash.start()]))
            high = _NUMBERED.fullmatch(_tight(item[dash.end() :]))
            if low and high and high[1] in ("", low[1]) and int(low[2]) <= int(high[2]):
                subject = low[1] if low[1] in self._numbers else low[1].upper()
                numbers = range(int(low[2]), int(high[2]) + 1)
                return [c for number, c in self._numbers.get(subject, ()) if number in numbers]
        return None


def _tight(code: str) -> str:
    """Without the gaps that part a subject from its number, unless that would join two numbers."""
    return re.sub(r"(?<!\d)[ _-]+|[ _-]+(?!\d)", "", plain(code))
