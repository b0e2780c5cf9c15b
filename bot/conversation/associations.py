"""/assoc: what leads into a course and what follows it, or the link between two."""

from collections import defaultdict

from bot.access.advisor import Advisor
from bot.conversation.phrases import button, lines, signed
from bot.conversation.reasons import rule_in_words
from bot.conversation.request import Request
from bot.conversation.turn import Turn
from bot.conversation.wording import _
from bot.reply import Button, Reply
from engine.associations.results import Associations, Link, OrderEffect, Rule, strongest_first
from engine.scale import FAIL_BAND
from engine.small_groups import MIN_GROUP

LINKS_SHOWN = 4
RULES_SHOWN = 2


async def assoc(turn: Turn, advisor: Advisor) -> Reply:
    course_ids = turn.request.ids("course")
    if len(course_ids) > 2:
        return Reply(_("Name one course, or two to see the link between them."), "unclear")
    if turn.request.view == "why":
        return Reply(_method(turn))
    relevant = [(found, _links(found, course_ids)) for found in await advisor.associations()]
    relevant = sorted((each for each in relevant if each[1]), key=lambda each: -_evidence(each[1]))
    if not relevant:
        return await _too_few(turn, advisor, course_ids)
    asked = [each for each in relevant if each[0].program == turn.request.option("program")]
    found, links = (asked or relevant)[0]
    if turn.request.view == "chart":
        return await _chart(turn, found, course_ids[0])
    text = _pair(turn, found, links) if len(course_ids) == 2 else _one(turn, found, links)
    buttons = [
        button(_("Chart"), turn.request.with_(view="chart")),
        button(_("What do the numbers mean?"), turn.request.with_(view="why")),
        button(_("Course groups"), Request("clusters").with_(program=found.program)),
        *program_buttons(turn.request, [other for other, _links in relevant], found),
    ]
    program = _("Programme: {name}", name=found.program) if len(advisor.programs) > 1 else None
    return Reply(lines(text, program), buttons=tuple(buttons))


def program_buttons(
    request: Request, among: list[Associations], shown: Associations
) -> list[Button]:
    others = [each.program for each in among if each is not shown]
    return [button(name or "—", request.with_(program=name, page=None)) for name in others[:8]]


def _links(found: Associations, course_ids: list[str]) -> list[Link]:
    return [link for link in found.links if set(course_ids) <= {link.earlier, link.later}]


def _evidence(links: list[Link]) -> int:
    return sum(link.students for link in links)


def _one(turn: Turn, found: Associations, links: list[Link]) -> str:
    course_id = turn.request.ids("course")[0]
    course = turn.terms.course(course_id)
    linked = strongest_first(link for link in links if link.verdict == "linked")
    nearest = sorted(links, key=lambda link: -(link.shrunk or 0))[:3]

    def other(link: Link) -> str:
        return link.later if link.earlier == course_id else link.earlier

    sections: dict[str, list[str]] = defaultdict(list)
    for link in linked or nearest:
        heading = _("Leads into it:") if link.later == course_id else _("Follows from it:")
        entry = _("{name}: {details}", name=turn.terms.title(other(link)), details=_strength(link))
        sections[heading if linked else _("The nearest, none of them certain:")].append(
            f"• {entry}"
        )
    if linked:
        closest = turn.terms.title(other(linked[0]))
        headline = _("{course} is most closely tied to {other}.", course=course, other=closest)
    else:
        headline = _("No course is clearly tied to {course} beyond general ability.", course=course)
    about = [r for r in found.rules if course_id in r.courses]
    return lines(
        headline,
        *(line for head, rows in sections.items() for line in ("", head, *rows[:LINKS_SHOWN])),
        *_rules(turn, about, {other(link) for link in linked}),
    )


def _pair(turn: Turn, found: Associations, links: list[Link]) -> str:
    link = max(links, key=lambda link: link.students)
    pair = {link.earlier, link.later}
    names = {"earlier": turn.terms.title(link.earlier), "later": turn.terms.title(link.later)}
    if link.through:
        via = turn.terms.title(link.through)
        headline = _("{earlier} and {later} are related, but through {via}.", via=via, **names)
    elif link.verdict != "linked":
        headline = _("{earlier} and {later} show no clear link beyond general ability.", **names)
    elif link.official:
        headline = _("{earlier} bears on {later}, and is one of its prerequisites.", **names)
    else:
        headline = _("{earlier} bears on {later}, though it is no listed prerequisite.", **names)
    orders = [each for each in found.order_effects if {each.first, each.second} == pair]
    about = [r for r in found.rules if r.courses == pair]
    return lines(
        headline,
        _strength(link),
        "",
        _order(turn, max(orders, key=lambda each: (each.mattered, each.in_order), default=None)),
        *_rules(turn, about, pair),
    )


def _strength(link: Link) -> str:
    raw = f"{link.correlation:.2f}"
    if link.adjusted is None:
        return _("raw correlation {raw}, {count} students", raw=raw, count=link.students)
    values = {"adjusted": f"{link.adjusted:.2f}", "raw": raw, "count": link.students}
    return _("link {adjusted} (raw correlation {raw}, {count} students)", **values)


def _order(turn: Turn, effect: OrderEffect | None) -> str:
    if effect is None:
        return _("Too few students took them another way round to tell whether order matters.")
    if not effect.mattered:
        return _("The order in which students took them made no clear difference.")
    gain = -effect.gain if turn.reader.catalogue.low_is_good else effect.gain
    return _(
        "Order mattered: taking {first} first went with {gain} points in {second}, "
        "which is a pattern and no proof of cause.",
        first=turn.terms.title(effect.first),
        second=turn.terms.title(effect.second),
        gain=signed(gain, 1),
    )


def _rules(turn: Turn, rules: list[Rule], linked: set[str]) -> list[str]:
    """Those about failing first, and among them those along a link."""

    def interest(rule: Rule) -> tuple[bool, bool, int, float]:
        along = bool(linked & rule.courses)
        return rule.band == FAIL_BAND, along, -len(rule.antecedent), rule.lift

    chosen = sorted(rules, key=interest, reverse=True)[:RULES_SHOWN]
    return [line for rule in chosen for line in ("", rule_in_words(turn, rule))]


async def _too_few(turn: Turn, advisor: Advisor, course_ids: list[str]) -> Reply:
    for course_id in course_ids:
        results = await turn.reader.course_results(course_id)
        if (
            results
            and results.by_program
            and results.by_program.keys().isdisjoint(advisor.programs)
        ):
            text = _("Only students of other programmes than yours have taken that course.")
            return Reply(text, "denied")
    text = _(
        "Too few students in your programmes have results to link {courses}: it takes {least}.",
        courses=turn.terms.titles(course_ids),
        least=MIN_GROUP,
    )
    return Reply(text, "no_data", (button(_("Course groups"), "/clusters"),))


def _method(turn: Turn) -> str:
    return lines(
        _("“Link” is how closely two courses' grades move together among equally able students."),
        _("“Raw correlation” ignores ability, so nearly every pair of courses shows some."),
        _(
            "Both run from −1 to 1. I call courses tied from a link of {least}, "
            "if chance is an unlikely cause. It does not prove that one causes the other.",
            least=turn.settings.associations.min_adjusted,
        ),
    )


async def _chart(turn: Turn, found: Associations, course_id: str) -> Reply:
    titles = turn.reader.catalogue.titles

    def draw(font: str) -> bytes:
        from bot.conversation.charts.links import course_links

        return course_links(found, course_id, titles, font=font)

    text = _("How other courses are tied to {course}.", course=turn.terms.title(course_id))
    return Reply(text, files=(await turn.chart("links", draw),))
