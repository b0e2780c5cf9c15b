"""Prerequisites such as `MATH101 and (CS101 or CS102)`. Free of heavy imports."""

import re
import unicodedata
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass

AND = frozenset({"and", "&", "&&", "+", ",", "、", "且", "和", "及", "与", "與", "并且", "並且"})
OR = frozenset({"or", "|", "||", "/", "或", "或者"})
OPEN, CLOSE = frozenset("([{【"), frozenset(")]}】")
CLAUSE_END = frozenset({";", "\n"})
SYMBOLS = AND | OR | OPEN | CLOSE | CLAUSE_END
_MARKS = r"&|+,、/;()\[\]{}【】且和及与與或"
TOKEN = re.compile(rf"&&|\|\||或者|[并並]且|[\n{_MARKS}]|(?:(?![并並]且)[^\s{_MARKS}])+")
CODE = re.compile(r"[^\W\d_][\w.-]*\d[\w.-]*|\d{3}[\w.-]*")
NUMBER = re.compile(r"\d+[A-Za-z]?")
LONGEST_NAME = 12  # tokens
DEEPEST = 20


@dataclass(frozen=True)
class Requirement:
    """All of `parts`, or with `either` any one of them. With no parts it asks for nothing."""

    parts: tuple["str | Requirement", ...] = ()
    either: bool = False

    @property
    def courses(self) -> tuple[str, ...]:
        """Every course named, in order."""
        named = ((part,) if isinstance(part, str) else part.courses for part in self.parts)
        return tuple(dict.fromkeys(course for each in named for course in each))

    def missing(self, passed: Container[str]) -> tuple[str, ...]:
        """The fewest further courses that would meet it; none when it is met."""
        gaps = [_missing(part, passed) for part in self.parts]
        if self.either:
            return min(gaps, key=len)
        return tuple(dict.fromkeys(course for gap in gaps for course in gap))


def _missing(part: str | Requirement, passed: Container[str]) -> tuple[str, ...]:
    if isinstance(part, Requirement):
        return part.missing(passed)
    return () if part in passed else (part,)


class CourseNames:
    """Finds a course whatever the letter case and spacing. `aliases` are other codes or titles."""

    def __init__(self, ids: Iterable[str] = (), aliases: Mapping[str, str] | None = None) -> None:
        self._exact = {**(aliases or {}), **{course: course for course in ids}}
        self._loose = {_squashed(name): course for name, course in self._exact.items()}

    def find(self, name: str) -> str | None:
        return self._exact.get(name) or self._loose.get(_squashed(name))


def parse(text: str, known: CourseNames | None = None) -> Requirement:
    """`and` binds tighter than `or`; a comma or semicolon joins loosest, as `and`.

    Conditions that name no course ("consent of the instructor") cannot be checked and are left out.
    """
    tokens = TOKEN.findall(unicodedata.normalize("NFKC", text))
    groups: list[list[_Item]] = [[]]
    for item in _items(tokens, known or CourseNames()):
        if isinstance(item, Requirement) or item not in OPEN | CLOSE:
            groups[-1].append(item)
        elif item in OPEN and len(groups) < DEEPEST:
            groups.append([])
        elif item in CLOSE and len(groups) > 1:
            inner = groups.pop()
            groups[-1].append(_clauses(inner))
    while len(groups) > 1:
        inner = groups.pop()
        groups[-1].append(_clauses(inner))
    return _clauses(groups[0])


_Item = str | Requirement  # a symbol, or what has been read so far


def _squashed(name: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name)).casefold().strip(".:。")


def _items(tokens: list[str], known: CourseNames) -> list[_Item]:
    items: list[_Item] = []
    subject, at = "", 0
    while at < len(tokens):
        course, length = _course_at(tokens[at : at + LONGEST_NAME], known, subject)
        word = tokens[at].casefold()
        if course:
            items.append(Requirement((course,)))
            subject = re.split(r"\d", course)[0]
        elif word in SYMBOLS:
            items.append(word)
        elif word == "one" and "".join(tokens[at + 1 : at + 2]).casefold().startswith("of"):
            items.append("one of")
        at += length
    return items


def _course_at(tokens: list[str], known: CourseNames, subject: str) -> tuple[str | None, int]:
    """The longest known name wins, since a title may hold "and" and a code a space."""
    first = tokens[0].strip(".:。")
    if first.casefold() in SYMBOLS:
        return None, 1
    for length in range(len(tokens), 0, -1):
        if tokens[length - 1] != "\n" and (course := known.find(" ".join(tokens[:length]))):
            return course, length
    if NUMBER.fullmatch(first) and subject:  # "CS101 or 102"
        return known.find(subject + first) or (subject + first if len(first) > 2 else None), 1
    if first.isalpha() and first.isupper() and tokens[1:] and NUMBER.fullmatch(tokens[1]):
        return f"{first} {tokens[1]}", 2
    return (first if CODE.fullmatch(first) else None), 1


def _clauses(items: list[_Item]) -> Requirement:
    return _joined(_clause(each) for each in _split(items, CLAUSE_END))


def _clause(items: list[_Item]) -> Requirement:
    if "one of" in items:
        at = items.index("one of")
        listed = [item for item in items[at:] if isinstance(item, Requirement)]
        return _joined([_clause(items[:at]), _joined(listed, either=True)])
    phrases = _split(items, {",", "、"})
    alternatives = len(phrases) > 1 and any(item in OR for item in phrases[-1][:1])  # "A, B, or C"
    return _joined((_phrase(each) for each in phrases), either=alternatives)


def _phrase(items: list[_Item]) -> Requirement:
    options = (
        _joined(item for item in option if isinstance(item, Requirement))
        for option in _split(_slashes_joined(items), OR)
    )
    return _joined(options, either=True)


def _slashes_joined(items: list[_Item]) -> list[_Item]:
    """In `A and B/C` the slash binds tightest."""
    joined: list[_Item] = []
    for item in items:
        before = joined[-2] if joined[-1:] == ["/"] and len(joined) > 1 else None
        if isinstance(item, Requirement) and isinstance(before, Requirement):
            joined[-2:] = [_joined([before, item], either=True)]
        else:
            joined.append(item)
    return joined


def _split(items: list[_Item], symbols: Container[_Item]) -> list[list[_Item]]:
    runs: list[list[_Item]] = [[]]
    for item in items:
        if item in symbols:
            runs.append([])
        else:
            runs[-1].append(item)
    return runs


def _joined(parts: Iterable[Requirement], *, either: bool = False) -> Requirement:
    kept = [part for part in parts if part.parts]
    if len(kept) < 2:
        return kept[0] if kept else Requirement()
    flat = (p.parts if len(p.parts) == 1 or p.either == either else (p,) for p in kept)
    return Requirement(tuple(part for each in flat for part in each), either)
