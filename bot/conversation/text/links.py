"""What is said of a pair of courses, alike in every answer and chart."""

from collections.abc import Callable

from bot.conversation.text.formatting import signed
from bot.conversation.text.translation import _
from engine.associations.results import Link


def figure(correlation: float) -> str:
    return signed(correlation, 2).removeprefix("+")


def finding(link: Link, title: Callable[[str], str]) -> str:
    """A figure is called a link only where there is one."""
    if link.through:
        return _("related only through {via}", via=title(link.through))
    if link.adjusted is None:
        return _("too few marks to tell")
    adjusted = figure(link.adjusted)
    if link.verdict == "linked":
        return _("link {adjusted}", adjusted=adjusted)
    if link.too_low:
        return _("no clear link, as {adjusted} is too low", adjusted=adjusted)
    return _("no clear link, as {adjusted} is too uncertain", adjusted=adjusted)


def evidence(link: Link, title: Callable[[str], str]) -> str:
    return _(
        "{finding} (raw correlation {raw}, {count} students)",
        finding=finding(link, title),
        raw=figure(link.correlation),
        count=link.students,
    )
