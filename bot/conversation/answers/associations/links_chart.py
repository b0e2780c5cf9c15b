"""The links between courses that remain once general ability is allowed for."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from matplotlib.patches import PathPatch
from matplotlib.path import Path

from bot.charts import style
from bot.charts.sheet import LEFT, RIGHT, Place, Sheet, linear, new_sheet
from bot.conversation.text.links import finding
from bot.conversation.text.translation import _
from engine.associations.results import Associations, Link, clearest_first

MOST_LINKS = 20
MOST_COURSES = 26
MOST_EACH_WAY = 5
NODES = LEFT + 216  # titles stand to the left of this, and the links curve to the right
STROKES: dict[str, tuple[str, Any]] = {
    "listed": (style.BLUE, "-"),
    "indirect": (style.BLUE, (0, (1, 1))),
    "none": (style.ORANGE, (0, (3, 1.5))),
}


def link_graph(associations: Associations, titles: Mapping[str, str], font: str = "") -> bytes:
    """Courses down the page by term, so that every title is legible, and links as arcs."""
    linked = [link for link in _by_strength(associations) if link.verdict == "linked"]
    bottlenecks = [found.course_id for found in associations.bottlenecks]
    links, courses = _strongest(linked, bottlenecks)
    with new_sheet(font) as sheet:
        sheet.heading(
            _("How courses lead into each other"),
            _("The thicker the arrow, the stronger the link.")
            if links
            else _("No link between courses is strong enough to show."),
        )
        heights = _courses_by_term(sheet, associations, courses, titles)
        longest = max((abs(heights[k.later] - heights[k.earlier]) for k in links), default=1)
        for link in links:
            requirement = associations.requirement(link.earlier, link.later)
            _arc(sheet, link, requirement, heights[link.earlier], heights[link.later], longest)
        sheet.y += 8
        labels = {
            "listed": _("A link, and a listed prerequisite"),
            "indirect": _("A link, and an indirect prerequisite"),
            "none": _("A link, but no prerequisite"),
        }
        for kind, (colour, dashes) in STROKES.items():
            sheet.key(labels[kind], colour, linewidth=2, linestyle=dashes)
        if bottlenecks:
            label = _("Bottleneck: often failed, and others build on it")
            sheet.key(label, style.DARK_ORANGE, linestyle="", marker="D", markersize=8)
        sheet.paragraph(_("Prerequisites that show no link are not drawn."))
        if len(links) < len(linked):
            sheet.paragraph(
                _(
                    "Showing {shown} of {total} links, strongest first.",
                    shown=len(links),
                    total=len(linked),
                )
            )
        return sheet.png()


def _by_strength(associations: Associations) -> list[Link]:
    large_enough = (link for link in associations.links if link.showable)
    return clearest_first(large_enough)


def _strongest(linked: Sequence[Link], bottlenecks: Sequence[str]) -> tuple[list[Link], list[str]]:
    """As many links as stay legible, and their courses. A bottleneck keeps its strongest."""
    firsts = [next((k for k in linked if k.earlier == course), None) for course in bottlenecks]
    links: list[Link] = []
    courses = dict.fromkeys(bottlenecks)
    for link in dict.fromkeys([*filter(None, firsts), *linked]):
        wider = courses | dict.fromkeys((link.earlier, link.later))
        if len(links) == MOST_LINKS or len(wider) > MOST_COURSES:
            break
        links.append(link)
        courses = wider
    return links, list(courses)


def _courses_by_term(
    sheet: Sheet, associations: Associations, courses: Sequence[str], titles: Mapping[str, str]
) -> dict[str, float]:
    """Lists the courses, and gives the height at which each stands."""
    terms = associations.usual_terms
    order = {course: place for place, course in enumerate(associations.courses)}
    bottlenecks = {found.course_id for found in associations.bottlenecks}
    listed = sorted(courses, key=lambda c: (c not in terms, terms.get(c, 0), order.get(c, 0)))
    heights = {}
    for term, members in groupby(listed, terms.get):
        sheet.box(0, sheet.y + 2, RIGHT + LEFT, sheet.y + 19, style.BAND)
        label = _("Other courses") if term is None else _("Term {number}", number=term + 1)
        sheet.text(LEFT, sheet.y + 10.5, label, 12, style.MUTED)
        sheet.y += 21
        for course in members:
            heights[course] = middle = sheet.y + 10
            colour, marker = (style.DARK_ORANGE, "D") if course in bottlenecks else (style.INK, "o")
            title = titles.get(course, course)
            sheet.text(NODES - 10, middle, title, 12.5, colour, "right", NODES - 10 - LEFT)
            sheet.dot(NODES, middle, colour, 8 if course in bottlenecks else 6, marker=marker)
            sheet.y += 20
    return heights


def _arc(
    sheet: Sheet, link: Link, requirement: str, start: float, end: float, longest: float
) -> None:
    # A cubic curve reaches three quarters of the way to its control points.
    reach = NODES + 12 + (RIGHT - NODES - 12) * (abs(end - start) / longest) ** 0.8 / 0.75
    points = [(NODES, start), (reach, start), (reach, end), (NODES + 12, end)]
    colour, dashes = STROKES[requirement]
    arc = PathPatch(
        Path(points, [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4]),
        fill=False,
        edgecolor=colour,
        linewidth=linear(0.2, 0.6, 1, 3)(link.adjusted or 0),
        linestyle=dashes,
        zorder=3,
    )
    sheet.axes.add_patch(arc)
    sheet.dot(NODES + 10, end, colour, 7, marker="<")


def course_links(
    associations: Associations,
    course_id: str,
    titles: Mapping[str, str],
    font: str = "",
    including: Sequence[str] = (),
) -> bytes:
    """What leads into one course and what follows it, each link beside the raw correlation."""
    required = {*associations.prerequisites.get(course_id, ()), *associations.listing(course_id)}
    links = [k for k in _by_strength(associations) if course_id in (k.earlier, k.later)]
    links.sort(
        key=lambda k: (
            k.other(course_id) not in including,
            k.verdict != "linked",
            k.other(course_id) not in required,
        )
    )
    before = [(k.earlier, k) for k in links if k.later == course_id][:MOST_EACH_WAY]
    after = [(k.later, k) for k in links if k.earlier == course_id][:MOST_EACH_WAY]

    def title(course: str) -> str:
        return titles.get(course, course)

    values = [value for _c, k in before + after for value in (k.correlation, k.adjusted or 0)]
    lowest = min(math.floor(min(values, default=0) * 4), 0)  # in quarters
    place = linear(lowest / 4, 1, LEFT + 8, RIGHT - 8)
    with new_sheet(font) as sheet:
        sheet.heading(
            titles.get(course_id, course_id),
            _("Bars show how grades move together among equally able students.")
            if values
            else _("No link between courses is strong enough to show."),
        )
        for heading, rows in ((_("Taken before it"), before), (_("Taken after it"), after)):
            if rows:
                sheet.box(0, sheet.y, RIGHT + LEFT, sheet.y + 20, style.BAND)
                sheet.text(LEFT, sheet.y + 10, heading, 13, style.MUTED)
                sheet.y += 25
            for course, link in rows:
                _bar(sheet, title(course), finding(link, title), link, place)
        sheet.ticks({place(step / 4): f"{step / 4:g}" for step in range(lowest, 5)})
        sheet.key(_("A clear link"), style.BLUE, linewidth=10, solid_capstyle="butt")
        sheet.key(
            _("No clear link of its own"), style.PALE_BLUE, linewidth=10, solid_capstyle="butt"
        )
        sheet.key(
            _("Raw correlation"), style.INK, linestyle="", marker="o", markerfacecolor="white"
        )
        return sheet.png()


def _bar(sheet: Sheet, title: str, words: str, link: Link, place: Place) -> None:
    middle, is_linked = sheet.y + 39, link.verdict == "linked"
    sheet.text(LEFT, sheet.y + 8, title, room=RIGHT - LEFT)
    ink = style.BLUE if is_linked else style.MUTED
    sheet.text(LEFT, sheet.y + 24, words, 12, ink, room=RIGHT - LEFT)
    sheet.line([place(-1), place(1)], [middle] * 2, style.RULE, zorder=0)
    if link.adjusted is not None:
        colour = style.BLUE if is_linked else style.PALE_BLUE
        sheet.box(place(0), middle - 5, place(link.adjusted), middle + 5, colour)
    sheet.dot(place(link.correlation), middle, style.INK, 8, markerfacecolor="white")
    sheet.y += 50
