"""A command as typed, or as a button sends it: `/electives 3 pin=CS101 page=2`."""

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import quote, unquote

_OPTION = re.compile(r"(?<!\S)([A-Za-z]+)=(\S*)")
_COMMAND = re.compile(r"[/／]([A-Za-z_]*)(?:@\w+)?(.*)", re.DOTALL)

Mention = tuple[str, ...]  # the courses that one name could mean


@dataclass(frozen=True)
class Request:
    command: str
    words: str = ""
    options: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str, options: Container[str] | None = None) -> "Request | None":
        """None for free text. Given `options`, any other name=value stays among the words."""
        if not (match := _COMMAND.fullmatch(text.strip())):
            return None
        found = {}

        def take(option: re.Match[str]) -> str:
            if options is not None and option[1].lower() not in options:
                return option[0]
            found[option[1].lower()] = option[2]
            return ""

        return cls(match[1].lower(), _OPTION.sub(take, match[2]).strip(), found)

    def __str__(self) -> str:
        options = (f"{name}={value}" for name, value in self.options.items())
        return " ".join(filter(None, [f"/{self.command}", self.words, *options]))

    def with_(self, **changes: str | int | Iterable[str] | None) -> "Request":
        """None or nothing takes an option away."""
        options = {**self.options, **{name: _encode(value) for name, value in changes.items()}}
        return replace(self, options={name: value for name, value in options.items() if value})

    def with_mentions(self, name: str, mentions: Iterable[Mention]) -> "Request":
        value = ",".join("|".join(map(_escape, mention)) for mention in mentions)
        options = {**self.options, name: value}
        return replace(self, options={name: value for name, value in options.items() if value})

    def mentions(self, name: str) -> list[Mention]:
        listed = filter(None, self.options.get(name, "").split(","))
        return [tuple(map(unquote, mention.split("|"))) for mention in listed]

    def ids(self, name: str) -> list[str]:
        return list(dict.fromkeys(mention[0] for mention in self.mentions(name)))

    def option(self, name: str) -> str:
        return unquote(self.options.get(name, ""))

    @property
    def view(self) -> str:
        return self.option("view")

    @property
    def course_id(self) -> str | None:
        return next(iter(self.ids("course")), None)


def _encode(value: str | int | Iterable[str] | None) -> str:
    if isinstance(value, str | int):
        return _escape(str(value))
    return ",".join(map(_escape, value or ()))


def _escape(text: str) -> str:
    return re.sub(r"[\s,|%]", lambda match: quote(match[0]), text)
