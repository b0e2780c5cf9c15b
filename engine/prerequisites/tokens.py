"""Cuts a prerequisite into the grammar's terminals. At each place the longest one wins."""

import re
from collections.abc import Iterator

from lark import Token

from engine.prerequisites import words
from engine.prerequisites.names import CourseNames

JOINTS = ("AND", "OR", "COMMA", "PAUSE", "SLASH")
COURSES = ("COURSE", "UNLISTED", "WILDCARD")
LABELS = ("REQUIRES", "ALONGSIDE", "EXCLUDES", "ADVISES")
# What a run of free words stops at.
_BREAKS = (*JOINTS, "EQUIVALENT", "GRADE_AFTER", "SCOPE", "ADVICE_AFTER", "REQUIRED")
_AFTER_A_COURSE = (*COURSES, "_CLOSE", "GRADE_AFTER", "EQUIVALENT", "CONCURRENT_AFTER")
_NO_COURSE_FOLLOWS = re.compile(r" ?(?:$|[).,;。\n]|(?:and|or) )")


class Unread(Exception):
    def __init__(self, at: int) -> None:
        self.at = at


def tokens_of(text: str, names: CourseNames) -> list[Token]:
    """A COURSE's value is its id."""
    found: list[Token] = []
    at = 0
    while at < len(text):
        if text[at] == " ":
            at += 1
            continue
        kind, value, end = _Place(text, at, names, found).read()
        # Exports often lose the line break before a label.
        starts_line = kind in ("RESTRICTION", *LABELS)
        if starts_line and found and found[-1].type in (*_AFTER_A_COURSE, "PERMISSION", "NOTHING"):
            found.append(Token("STOP", "", at, end_pos=at))
        if kind:
            found.append(Token(kind, value, at, end_pos=end))
        at = end
    return _tidied(found, text)


_Match = tuple[str, str, int]  # the terminal (none for words to skip), its value and its end


class _Place:
    def __init__(self, text: str, at: int, names: CourseNames, before: list[Token]) -> None:
        self.text, self.at, self.names, self.before = text, at, names, before

    def read(self) -> _Match:
        matches = [*self._courses(), *self._terminals()]
        best = max(matches, key=lambda match: match[2], default=("", "", self.at))
        if best[0] in (*_BREAKS, "STOP") or (not best[0] and self._leads_in(best[2])):
            return best
        phrase = self._phrase()
        if phrase[2] > best[2] and (phrase[0] != "WORDS" or not best[0]):
            return phrase
        if best[2] == self.at:
            raise Unread(self.at)
        return best

    def _leads_in(self, end: int) -> bool:
        if end == self.at:
            return False
        start = end + self.text.startswith(" ", end)
        return not words.WORD.match(self.text, start) or bool(
            words.FILLER.match(self.text, self.at)
            or self.names.longest_at(self.text, start)
            or words.CODE.match(self.text, start)
            or any(pattern.match(self.text, start) for pattern in words.TERMINALS.values())
        )

    def _terminals(self) -> Iterator[_Match]:
        previous = self.before[-1].type if self.before else "STOP"
        for kind, pattern in words.TERMINALS.items():
            if not (found := pattern.match(self.text, self.at)):
                continue
            # Some words can stand on either side of a course.
            if kind.endswith("_BEFORE") and _NO_COURSE_FOLLOWS.match(self.text, found.end()):
                continue
            if kind.endswith("_AFTER") and previous in ("STOP", "AND", "OR", *LABELS):
                continue
            if kind == "RESTRICTION" and self._hides_something(found[0]):
                continue
            yield kind, found[0], found.end()
        for pattern in (words.LEAD_IN, words.FILLER):
            if found := pattern.match(self.text, self.at):
                yield "", "", found.end()

    def _hides_something(self, restriction: str) -> bool:
        return bool(
            words.HEDGE.search(re.sub(r"(?i)^(not|must apply) |students only", "", restriction))
        )

    def _courses(self) -> Iterator[_Match]:
        text, at = self.text, self.at
        if name := self.names.longest_at(text, at):
            courses, end = self._named_twice(self.names.find(name), at + len(name))
            yield ("COURSE", courses[0], end) if len(courses) == 1 else ("SHARED", name, end)
        if found := words.WILDCARD.match(text, at):
            if self.names.is_code(found[1].rstrip("*?")):  # a footnote or a doubt
                raise Unread(at)
            yield "WILDCARD", found[1], found.end()
        if (found := words.BARE_NUMBER.match(text, at)) and (course := self._sibling(found[0])):
            yield "COURSE", course, found.end()
        if found := words.CODE.match(text, at):
            yield "UNLISTED", found[0], found.end()

    def _named_twice(self, courses: tuple[str, ...], end: int) -> tuple[tuple[str, ...], int]:
        """As in "CS101 Programming" and "Programming (CS101)"."""
        for gap in (" (", "(", ": ", " - ", " – ", " ", ""):
            if not self.text.startswith(gap, end):
                continue
            start = end + len(gap) + self.text.startswith(" ", end + len(gap))
            name = self.names.longest_at(self.text, start)
            same = tuple(course for course in self.names.find(name) if course in courses)
            closing = re.compile(r" ?\)" if "(" in gap else "").match(self.text, start + len(name))
            if same and closing:
                return same, closing.end()
        return courses, end

    def _sibling(self, number: str) -> str | None:
        """The 102 of "CS 101 or 102"."""
        earlier = next((t for t in reversed(self.before) if t.type not in JOINTS), None)
        if earlier is None or earlier.type != "COURSE" or earlier is self.before[-1]:
            return None
        subject = re.match(r"[^\W\d]+(?:\d )?", earlier)
        courses = self.names.find(subject[0] + number) if subject else ()
        return courses[0] if len(courses) == 1 else None

    def _phrase(self) -> _Match:
        text, end = self.text, self.at
        while word := words.WORD.match(text, end + text.startswith(" ", end)):
            if self._ends_phrase(word.start()):
                break
            end = word.end()
        phrase = text[self.at : end]
        if words.HEDGE.search(phrase):
            return "WORDS", "", end
        if words.PERMISSION_PHRASE.search(phrase):
            return "PERMISSION", phrase, end
        return "CONDITION" if words.CONDITION_PHRASE.search(phrase) else "WORDS", phrase, end

    def _ends_phrase(self, at: int) -> bool:
        text = self.text
        if words.CODE.match(text, at) or words.WILDCARD.match(text, at):
            return True
        if self.names.is_code(self.names.longest_at(text, at)):
            return True
        if at > self.at and text.startswith(("Not ", "Allowed ", "Must "), at):
            return True
        return at > self.at and any(words.TERMINALS[kind].match(text, at) for kind in _BREAKS)


def _tidied(tokens: list[Token], text: str) -> list[Token]:
    """Joins a condition that runs on over "and", and drops marks that only set off a remark."""
    kept: list[Token] = []
    for token in tokens:
        if (start := _continued(kept, token)) is not None:
            first = kept[start]
            whole = text[first.start_pos : token.end_pos]
            kept[start:] = [Token(first.type, whole, first.start_pos, end_pos=token.end_pos)]
            continue
        is_remark = token.type in ("GRADE_AFTER", "CONCURRENT_AFTER", "EQUIVALENT", "COUNT_AFTER")
        is_for_all = is_remark and token.casefold().startswith(("all ", "each "))
        mark = kept[-1].type if kept else ""
        if (is_remark and mark == "COMMA") or (is_for_all and mark == "SEMICOLON"):
            token = token.update(value=f"{kept.pop()} {token}")
        if token.type == "ALONGSIDE" and kept and kept[-1].type in ("OR", "SLASH"):
            token = token.update(type="CONCURRENT_BEFORE")
        if token.type == "COMMA" and kept and kept[-1].type in ("AND", "OR"):
            continue
        if token.type == "STOP" and (not kept or kept[-1].type in ("STOP", "AND", "OR", *LABELS)):
            continue
        if token.type == "STOP" and kept[-1].type in ("COMMA", "SEMICOLON") and "\n" in token:
            continue
        kept.append(token)
    while kept and kept[-1].type in ("STOP", "SEMICOLON", "COMMA", "PAUSE"):
        kept.pop()
    return kept


def _continued(tokens: list[Token], token: Token) -> int | None:
    """The place of the condition that these words go on with."""
    at = len(tokens) - 1
    if tokens and tokens[at].type == "EQUIVALENT" and token.type in ("WORDS", "CONDITION"):
        return at if token.value else None
    if token in words.KNOW_HOW and [t.type for t in tokens[-2:]] == ["EQUIVALENT", "AND"]:
        return at - 1 if tokens[-2].endswith(words.KNOW_HOW) else None
    if token.type != "WORDS" or not token.value:
        return None
    while at >= 0 and tokens[at].type in JOINTS:
        at -= 1
    is_open = 0 <= at < len(tokens) - 1 and tokens[at].type in ("CONDITION", "PERMISSION")
    return at if is_open and words.OPEN_ENDED.search(tokens[at]) else None
