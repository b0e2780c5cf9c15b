"""How far grades, counts, labels and other remarks reach along a series of items."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from lark import Token

from engine.prerequisites import words
from engine.prerequisites.requirement import Requirement, all_of, any_of, one_reading
from engine.prerequisites.series import Bond, Item, grouped, split
from engine.prerequisites.tokens import LABELS, Unread

Change = Callable[[Requirement], Requirement]
_ROLES = {
    "REQUIRES": "requires", "ALONGSIDE": "alongside", "EXCLUDES": "excludes", "ADVISES": "advice",
    "CLOSED_TO": "closed", "CLOSED_AFTER": "closed", "ADVICE_BEFORE": "advice",
    "ADVICE_AFTER": "advice", "REQUIRED": "",
}  # fmt: skip


class Meaning:
    def __init__(
        self,
        text: str,
        mark_of: Callable[[str], float | None],
        credits_of: Callable[[str], float | None],
    ) -> None:
        self.text, self.mark_of, self.credits_of = text, mark_of, credits_of

    def of(self, items: Sequence[Item], role: str = "requires") -> Requirement:
        """Exclusions, advice and co-requisites stand beside the rest, never as an alternative."""
        required: list[Item] = []
        beside = []
        for own_role, run in self._sections(items, role):
            if own_role == "requires":
                required += run
            elif run[0].word == "OR":
                raise Unread(run[0].start)
            else:
                beside.append(self._in_role(own_role, run))
        if required and required[0].word == "OR":
            raise Unread(required[0].start)
        return all_of([*([self._joined(required)] if required else ()), *beside])

    def _sections(self, items: Sequence[Item], role: str) -> Iterator[tuple[str, list[Item]]]:
        label = own = role
        for clause in _clauses(items):
            if own != role and clause[0].word == "OR" and clause[0].bond >= Bond.COMMA:
                raise Unread(clause[0].start)
            _drop_double_negative(clause)
            marks = [*clause[0].before, *clause[-1].after]
            stray = [t for item in clause for t in (*item.before, *item.after) if t.type in _ROLES]
            roles = {_ROLES[token.type] or label for token in stray}
            if len(roles) > 1 or any(all(token is not m for m in marks) for token in stray):
                raise Unread(clause[0].start)
            # "A, B recommended" does not say whether A is required.
            trails = any(token.type == "ADVICE_AFTER" for token in stray)
            if trails and len(clause) > 1 and (not clause[-1].word or _is_comma(clause[-1])):
                raise Unread(clause[0].start)
            if any(token.type in LABELS for token in stray):
                label = next(iter(roles))
            elif not roles and label != role and (clause[0].names_courses or clause[0].word):
                raise Unread(clause[0].start)  # The label before may or may not reach this far.
            own = roles.pop() if roles else role
            yield ("requires" if clause[0].subject == "RESTRICTION" else own), clause

    def _in_role(self, role: str, items: list[Item]) -> Requirement:
        if role == "advice":
            return Requirement("advice", (self._joined(items),))
        if role == "alongside":
            return _each_course(self._joined(items), _concurrent)
        if not all(item.names_courses for item in items):
            raise Unread(items[0].start)
        # A list of exclusions closes the course by any one of them, whatever joins them.
        as_list = [replace(item, word="OR") for item in items]
        readings = [_closed(self._joined(as_list))]
        if role == "closed" and any(item.word == "AND" for item in items[1:]):
            readings.append(_closed(self._joined(items)))
        return one_reading(readings, self._written(items))

    def _joined(self, given: Sequence[Item]) -> Requirement:
        items = [replace(item) for item in given]
        for sentence in split(items, Bond.STOP):
            self._spread(sentence, "GRADE", self._graded)
            self._spread(sentence, "CONCURRENT", lambda _: _concurrent)
        clauses = split(items, Bond.SEMICOLON)
        for clause in clauses:
            self._equivalents(clause)
        items = [item for clause in clauses for item in self._counted(clause)]
        for at, item in enumerate(items):
            self._negate_or_scope(item, items[at + 1 :][:1])
        return grouped(items, self.text)

    def _spread(self, sentence: list[Item], remark: str, change: Callable[[str], Change]) -> None:
        """A course that a remark may or may not cover is read both ways."""
        for at, item in enumerate(sentence):
            for token in _remarks(item, remark):
                reached = _reach(sentence, at, token, remark)
                if not any(other.names_courses and is_sure for other, is_sure in reached):
                    raise Unread(token.start_pos or 0)
                for other, is_sure in reached:
                    changed = _each_course(other.need, change(token))
                    readings = [changed] if is_sure else [other.need, changed]
                    other.need = one_reading(readings, self._written(sentence))

    def _graded(self, remark: str) -> Change:
        grades = words.GRADE.findall(remark)
        starts_with_article = len(grades) > 1 and re.match("A (?!or |and )", remark)
        written = grades[1] if starts_with_article else grades[0]
        grade = re.sub("[−–]| minus", "-", written).replace(" plus", "+")
        if grade in words.PLAIN_PASS:
            return lambda course: course
        mark = self.mark_of(grade)
        return lambda course: course if course.grade else replace(course, grade=grade, mark=mark)

    def _equivalents(self, clause: list[Item]) -> None:
        for at, item in enumerate(clause):
            for token in (t for t in item.after if t.type == "EQUIVALENT"):
                other = Requirement("condition", text=re.sub(r"(?i)^(, )?(or |或)", "", token))
                covered = clause[: at + 1] if words.FOR_EACH.search(token) else [item]
                for each in covered:
                    each.need = any_of([each.need, other])
                # "A, B, or equivalent" may be a list of alternatives.
                is_listed = at > 0 and not any(each.word for each in clause[1 : at + 1])
                options = any_of(one.need for one in covered)
                for each in covered if is_listed and token.startswith(",") else ():
                    each.need = one_reading([each.need, options], self._written(clause))

    def _counted(self, clause: list[Item]) -> Iterator[Item]:
        """With each "two of A, B or C" made one item."""
        for at, item in enumerate(clause):
            for token in (t for t in item.after if t.type == "COUNT_AFTER"):
                first = clause[_list_start(clause, at)]
                first.before = [*first.before, token]
        at = 0
        while at < len(clause):
            item, counts = clause[at], _counts(clause[at])
            members = _members(clause[at:]) if counts else [item]
            at += len(members)
            is_list = len(members) > 1 or item.subject in ("GROUP", "WILDCARD")
            if len(counts) > 1 or (counts and not item.names_courses):
                raise Unread(item.start)
            if counts and not is_list and counts[0].type != "CREDITS":
                raise Unread(item.start)
            if counts and any(
                t.type in ("NOT", "SCOPE") for m in members[1:] for t in (*m.before, *m.after)
            ):
                raise Unread(item.start)
            if counts:
                need = self._count(counts[0], members)
                item = replace(item, need=need, subject="GROUP", end=members[-1].end)
            yield item

    def _count(self, token: Token, members: list[Item]) -> Requirement:
        options = [member.need for member in members]
        if len(options) == 1 and options[0].kind in ("all", "some"):  # a list in brackets
            options = list(options[0].parts)
        elif any(member.subject == "WILDCARD" for member in members):
            options = [
                p for o in options for p in (o.parts if o.kind == "some" and o.text else (o,))
            ]
        options = list(dict.fromkeys(options))
        if token.type == "CREDITS":
            return self._credits_from(amount(token), options, members)
        number = words.COUNT.findall(token)[-1].casefold()
        count = words.NUMBERS.get(number) or int(number)
        if not 0 < count <= len(options):
            raise Unread(members[0].start)
        if len(members) == 1 and members[0].need.kind == "some":
            return replace(members[0].need, count=count)
        return any_of(options) if count == 1 else Requirement("some", tuple(options), count)

    def _credits_from(
        self, credits: float, options: list[Requirement], members: list[Item]
    ) -> Requirement:
        worth = [self.credits_of(option.course) or 0 for option in options]
        if not all(worth) or sum(worth) < credits:
            return Requirement("condition", text=self._written(members))
        parts = (replace(option, count=each) for option, each in zip(options, worth, strict=True))
        wildcard = members[0].need.text if len(members) == 1 else ""
        return Requirement("credits", tuple(parts), credits, text=wildcard)

    def _negate_or_scope(self, item: Item, following: list[Item]) -> None:
        is_alternative = any(each.word == "OR" for each in (item, *following))
        if any(token.type == "NOT" for token in item.before):
            # "not A or B" could mean neither, and "not A, B" too.
            is_last = all(
                e.bond <= Bond.SEMICOLON or (e.word == "AND" and e.before) for e in following
            )
            if not item.names_courses or is_alternative or not is_last:
                raise Unread(item.start)
            item.need = _closed(item.need)
        for token in (t for t in item.after if t.type == "SCOPE"):
            if is_alternative or item.bond > Bond.SEMICOLON:
                raise Unread(token.start_pos or 0)
            item.need = Requirement("scoped", (item.need,), text=token.strip("()"))

    def _written(self, items: Sequence[Item]) -> str:
        return self.text[items[0].start : items[-1].end]


def amount(credits: str) -> float:
    return float(re.findall(r"\d+(?:\.\d+)?", credits)[0])


def _remarks(item: Item, remark: str) -> list[Token]:
    return [token for token in (*item.before, *item.after) if token.type.startswith(remark)]


def _reach(sentence: list[Item], at: int, token: Token, remark: str) -> list[tuple[Item, bool]]:
    """The items that a remark may cover, each with whether it surely does."""
    forwards = token.type.endswith("BEFORE")
    says_all = bool(words.FOR_EACH.search(token))
    covers_list = says_all or (forwards and remark == "GRADE")
    reached, is_sure = [(sentence[at], True)], True
    for place in range(at + 1, len(sentence)) if forwards else range(at - 1, -1, -1):
        other, joint = sentence[place], sentence[place if forwards else place + 1]
        leaves_clause = joint.bond == Bond.SEMICOLON
        if _remarks(other, remark) or (leaves_clause and not covers_list):
            break
        if leaves_clause:  # "A; B, each with a C" can only mean both
            is_sure = is_sure and says_all and (len(reached) == 1 or token.startswith(";"))
        elif covers_list:
            is_sure = is_sure and (says_all or other.names_courses)
        else:
            is_alternative = joint.word == "OR" and joint.bond > Bond.COMMA
            is_sure = is_sure and is_alternative and (forwards or remark == "GRADE")
        reached.append((other, is_sure))
    return reached


def _drop_double_negative(clause: list[Item]) -> None:
    """未修A者不得选修 asks for A."""
    if any(t.type == "NOT" for t in clause[0].before) and any(
        t.type == "CLOSED_AFTER" for t in clause[-1].after
    ):
        if len(clause) > 1:
            raise Unread(clause[0].start)
        clause[0].before = [t for t in clause[0].before if t.type != "NOT"]
        clause[0].after = [t for t in clause[0].after if t.type != "CLOSED_AFTER"]


def _is_comma(item: Item) -> bool:
    return item.bond == Bond.COMMA


def _clauses(items: Sequence[Item]) -> Iterator[list[Item]]:
    """A label starts a clause, and so does a comma before a change of role."""
    for run in split(items, Bond.SEMICOLON):
        clause = [run[0]]
        for item in run[1:]:
            if any(token.type in _ROLES for token in (*item.before, *clause[-1].after)) or (
                _is_comma(item) and any(token.type == "CLOSED_AFTER" for token in item.after)
            ):
                yield clause
                clause = []
            clause.append(item)
        yield clause


def _counts(item: Item) -> list[Token]:
    return [t for t in item.before if t.type in ("COUNT_BEFORE", "COUNT_AFTER", "CREDITS")]


def _list_start(clause: list[Item], end: int) -> int:
    start = end
    while start and clause[start - 1].names_courses:
        joint, earlier = clause[start], clause[start - 1]
        is_closed = any(token.type == "COUNT_AFTER" for token in earlier.after)
        is_other_part = joint.word == "AND" or (_is_comma(joint) and clause[end].bond > Bond.COMMA)
        if is_closed or (is_other_part and start < end):
            break
        start -= 1
    return start


def _members(items: list[Item]) -> list[Item]:
    """A list runs to its closing word: "A, B or C", "A, B and C", "A or B or C"."""
    members, closing = items[:1], ""
    for item in items[1:]:
        is_closed = any(token.type == "COUNT_AFTER" for token in members[-1].after)
        if is_closed or _counts(item) or not item.names_courses:
            break
        if closing and item.word == "AND" and item.bond < members[-1].bond:
            break
        if closing == "AND" or (closing and item.word != "OR"):
            raise Unread(item.start)
        members.append(item)
        closing = item.word
    return members


def _each_course(need: Requirement, change: Change) -> Requirement:
    if need.kind == "course":
        return change(need)
    return replace(need, parts=tuple(_each_course(part, change) for part in need.parts))


def _concurrent(course: Requirement) -> Requirement:
    return replace(course, concurrent=True)


def _closed(need: Requirement) -> Requirement:
    """An excluded course may not be taken in the same term either."""
    return Requirement("not", (_each_course(need, _concurrent),))
