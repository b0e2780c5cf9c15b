"""Which course a name in a prerequisite means."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

_RUNS_ON = re.compile(r"(?<=[A-Za-z0-9])(?:[A-Za-z0-9%*?]|\.\d)")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[ _-]+(?=\d)")
_PIECE = re.compile(r"(?<=\d)[ _-]+\d|[ _-]*[^\n _-]")


def plain(text: str) -> str:
    """Full-width and no-break characters as ordinary ones."""
    return re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFKC", text)).strip()


class CourseNames:
    """A code wins over a title, and the exact spelling over one that differs in case or spacing.

    A name that several courses share gives them all: it does not say which is meant.
    """

    def __init__(self, titles: Mapping[str, str], other_codes: Mapping[str, str]) -> None:
        codes = {**other_codes, **{course: course for course in titles}}
        self._exact = {plain(code): course for code, course in codes.items()}
        self._codes = _by_key(codes.items())
        self._names = _by_key((title, course) for course, title in titles.items()) | self._codes
        self._sorted, self._sorted_codes = sorted(self._names), sorted(self._codes)

    def find(self, name: str) -> tuple[str, ...]:
        exact = self._exact.get(name)
        return (exact,) if exact else self._names.get(_key(name), ())

    def is_code(self, name: str) -> bool:
        return _key(name) in self._codes

    def longest_at(self, text: str, start: int) -> str:
        """The longest name that starts here, since a title may hold "and" and a code a space."""
        found, end = "", start
        while piece := _PIECE.match(text, end):
            end = piece.end()
            key = _key(text[start:end])
            following = next(_starting(self._sorted, key), None)
            if following is None:
                break
            if following == key and not _RUNS_ON.match(text, end):
                found = text[start:end]
        return found

    def matching(self, wildcard: str) -> tuple[str, ...]:
        """In CS1XX each X or ? is one digit; in CS1% or CS1* the rest is anything."""
        stem = wildcard.rstrip("Xx?*%")
        blanks, key = wildcard[len(stem) :], _key(stem)
        if blanks in ("*", "%"):
            rest = ".*" if key[-1].isdigit() else r"\d.*"
        else:
            rest = rf"\d{{{len(blanks)}}}[a-z]*"
        codes = (c for c in _starting(self._sorted_codes, key) if re.fullmatch(rest, c[len(key) :]))
        return tuple(dict.fromkeys(course for code in codes for course in self._codes[code]))


def _key(name: str) -> str:
    """BUS1 20 is not BUS 120, so a gap between digits stays."""
    return re.sub(r"[ _-]", "", _BETWEEN_DIGITS.sub("\0", name)).casefold()


def _by_key(names: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    courses = defaultdict(set)
    for name, course in names:
        courses[_key(plain(name))].add(course)
    return {key: tuple(sorted(each)) for key, each in courses.items() if key}


def _starting(keys: list[str], prefix: str) -> Iterator[str]:
    for at in range(bisect_left(keys, prefix), len(keys)):
        if not keys[at].startswith(prefix):
            return
        yield keys[at]
