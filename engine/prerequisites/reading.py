"""From a catalogue's words to a Requirement: read whole, or marked as unread."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedToken
from lark.lexer import Lexer

from engine.prerequisites.meaning import Meaning, amount
from engine.prerequisites.names import CourseNames, plain
from engine.prerequisites.requirement import Requirement, all_of, any_of
from engine.prerequisites.series import Bond, Item
from engine.prerequisites.tokens import Unread, tokens_of

LONGEST = 1000  # characters
DEEPEST = 8  # brackets within brackets


class Reader:
    """`mark_of` puts a written grade on the engine's scale; `credits` has those that are known."""

    def __init__(
        self,
        names: CourseNames,
        mark_of: Callable[[str], float | None],
        credits: Mapping[str, float],
    ) -> None:
        self.names, self.mark_of, self.credits = names, mark_of, credits
        self._read = cache(self._read_anew)

    def read(self, prerequisites: str, corequisites: str = "", excludes: str = "") -> Requirement:
        columns = {"requires": prerequisites, "alongside": corequisites, "excludes": excludes}
        return all_of(self._read(plain(text), role) for role, text in columns.items())

    def _read_anew(self, text: str, role: str) -> Requirement:
        try:
            return self._whole(text, role)
        except Unread as unread:
            return Requirement("unread", text=text.replace("''", ""), stuck_at=text[unread.at :])

    def _whole(self, text: str, role: str) -> Requirement:
        if len(text) > LONGEST:
            raise Unread(0)
        if not text:
            return Requirement()
        if not (tokens := tokens_of(text, self.names)):
            raise Unread(0)
        parser = _parser().parse_interactive()
        try:
            for token in tokens:
                parser.feed_token(token)
            tree = parser.feed_token(Token.new_borrow_pos("$END", "", tokens[-1]))
        except UnexpectedToken as error:
            raise Unread(error.token.start_pos or 0) from None
        series = tree.children[-1]
        if isinstance(series, Token):
            return Requirement()
        meaning = Meaning(text, self.mark_of, self.credits.get)
        need = meaning.of(list(self._items(series, meaning, 0)), role)
        if tree.data == "nothing" and need.prerequisites:  # "None; MATH101"
            raise Unread(0)
        choices = (part for part in need.walk() if part.kind in ("some", "not"))
        if any(part.kind == "advice" for choice in choices for part in choice.walk()):
            raise Unread(0)
        return need

    def _items(self, series: Any, meaning: Meaning, depth: int) -> Iterator[Item]:
        joints: list[list[Token]] = [[], *(joint.children for joint in series.children[1::2])]
        for joint, tree in zip(joints, series.children[::2], strict=True):
            item = self._item(tree, meaning, depth)
            for token in filter(None, joint):
                if token.type in ("AND", "OR"):
                    item.word = token.type
                    item.bond = Bond.WORD if token is joint[0] else item.bond
                else:
                    item.bond = Bond[token.type]
                    item.word = "OR" if token.type == "SLASH" else ""
            yield item

    def _item(self, tree: Any, meaning: Meaning, depth: int) -> Item:
        item = Item(Requirement(), "GROUP", tree.meta.start_pos, tree.meta.end_pos)
        for child in tree.children:
            if isinstance(child, Token):
                item.need, item.subject = self._leaf(child), child.type
            elif child.data == "series":
                item.need = self._bracketed(child, meaning, depth)
            elif child.data == "aside":  # "A (or B)", "A (B recommended)"
                is_alternative, series = child.children
                aside = self._bracketed(series, meaning, depth)
                if not is_alternative and aside.kind not in ("advice", "not"):
                    raise Unread(child.meta.start_pos)
                item.need = (any_of if is_alternative else all_of)([item.need, aside])
            else:
                marks = (t for t in child.children if t.type not in ("COMMA", "SEMICOLON"))
                (item.after if child.data == "after" else item.before).extend(marks)
        return item

    def _bracketed(self, series: Any, meaning: Meaning, depth: int) -> Requirement:
        if depth >= DEEPEST:
            raise Unread(series.meta.start_pos)
        return meaning.of(list(self._items(series, meaning, depth + 1)))

    def _leaf(self, token: Token) -> Requirement:
        text = str(token).strip()
        match token.type:
            case "COURSE":
                return Requirement("course", course=str(token))
            case "WILDCARD" if courses := self.names.matching(text):
                parts = tuple(Requirement("course", course=course) for course in courses)
                return Requirement("some", parts, 1, text=text)
            case "WILDCARD" | "UNLISTED":
                return Requirement("unlisted", text=text)
            case "CREDITS" if self.credits:
                return Requirement("credits", count=amount(text))
        return Requirement("condition", text=text)


class _Fed(Lexer):
    """The parser is handed its tokens, since finding a course takes the catalogue."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *given: Any) -> Iterator[Token]:
        return iter(())


@cache
def _parser() -> Lark:
    return Lark.open("grammar.lark", __file__, parser="lalr", lexer=_Fed, propagate_positions=True)
