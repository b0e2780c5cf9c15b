"""/assoc: what leads into a course and what follows it, or the link between two."""

from collections.abc import Sequence
from itertools import permutations

from bot.access.advisor import Advisor
from bot.conversation.answers.plan.fail_cost import costs_in_words
from bot.conversation.audience import for_advisors
from bot.conversation.command import Command
from bot.conversation.reasons import rule_in_words
from bot.conversation.request import Request
from bot.conversation.text.formatting import bracketed, button, lines, paragraphs, percent, signed
from bot.conversation.text.links import evidence
from bot.conversation.text.translation import N_, _
from bot.conversation.turn import Turn
from bot.messages import Button, Reply
from engine.associations.results import (
    Associations,
    Link,
    OrderEffect,
    Rule,
    clearest_first,
    strongest_first,
)
from engine.scale import FAIL_BAND
from engine.small_groups import MIN_GROUP

LINKS_SHOWN = 5
NEAREST_SHOWN = 3
RULES_SHOWN = 2


async def assoc(turn: Turn, advisor: Advisor) -> Reply:
    course_ids = turn.request.ids("course")
    if len(course_ids) > 2:
        return Reply(_("Name one course, or two to see the link between them."), "unclear")
    if turn.request.view == "why":
        return Reply(_method(turn))
    relevant = [(found, _links(found, course_ids)) for found in await advisor.associations()]
    relevant = [each for each in relevant if each[1] or _requirements(turn, each[0], course_ids)]
    relevant.sort(key=lambda each: -sum(link.students for link in each[1]))
    if not relevant:
        return await _too_few(turn, advisor, course_ids)
    asked = [each for each in relevant if each[0].program == turn.request.option("program")]
    found, links = (asked or relevant)[0]
    if not links:
        text = lines(_no_figures(turn, course_ids), *_requirements(turn, found, course_ids))
        return Reply(
            paragraphs(text, await _fail_costs(turn, found.program, course_ids)), "no_data"
        )
    if turn.request.view == "chart":
        return await _chart(turn, found, course_ids)
    text = _pair(turn, found, links) if len(course_ids) == 2 else _one(turn, found, links)
    text = paragraphs(text, await _fail_costs(turn, found.program, course_ids))
    request = turn.request.with_(program=found.program)
    buttons = [
        button(_("Chart"), request.with_(view="chart")),
        button(_("What do the numbers mean?"), turn.request.with_(view="why")),
        button(_("Course groups"), Request("clusters").with_(program=found.program)),
        *program_buttons(turn.request, [other for other, _links in relevant], found),
    ]
    program = _("Programme: {name}", name=found.program) if len(advisor.programs) > 1 else None
    return Reply(lines(text, program), buttons=tuple(buttons))


async def _fail_costs(turn: Turn, program: str, course_ids: list[str]) -> str:
    entries = []
    for course_id, cost in (await costs_in_words(turn, program, course_ids)).items():
        results, title = await turn.reader.course_results(course_id), turn.terms.title(course_id)
        own = results.by_program.get(program) if results else None
        if own and own.fail_rate is not None:
            share = percent(own.fail_rate)
            entries += [_("{course}: {share} fail it", course=title, share=share), f"   {cost}"]
        else:
            entries.append(_("{name}: {details}", name=title, details=cost))
    return lines(*entries)


def program_buttons(
    request: Request, among: list[Associations], shown: Associations
) -> list[Button]:
    others = [each.program for each in among if each is not shown]
    return [button(name or "—", request.with_(program=name, page=None)) for name in others[:8]]


def _links(found: Associations, course_ids: list[str]) -> list[Link]:
    return [link for link in found.links if set(course_ids) <= {link.earlier, link.later}]


def _one(turn: Turn, found: Associations, links: list[Link]) -> str:
    course_id = turn.request.ids("course")[0]
    course, title = turn.terms.course(course_id), turn.terms.title
    linked = strongest_first(link for link in links if link.verdict == "linked")
    tied = {link.other(course_id) for link in linked}

    def entry(other: str, link: Link | None, note: str | None = None) -> str:
        name = bracketed(title(other), note)
        details = evidence(link, title) if link else _("too few marks to tell")
        return "• " + _("{name}: {details}", name=name, details=details)

    def side(heading: str, pairs: dict[str, Link], required: Sequence[str]) -> list[str]:
        """Links and listed prerequisites, the links first."""
        others = [other for other, link in pairs.items() if link.verdict == "linked"]
        others += [other for other in required if other not in others]
        notes = dict.fromkeys(required, _("prerequisite") if pairs is before else _("requires it"))
        rows = [entry(other, pairs.get(other), notes.get(other)) for other in others[:LINKS_SHOWN]]
        if rest := others[LINKS_SHOWN:]:
            rows.append(_("Also: {courses}", courses=turn.terms.titles(rest)))
        return ["", heading, *rows] if rows else []

    ordered = clearest_first(links)
    before = {link.earlier: link for link in ordered if link.later == course_id}
    after = {link.later: link for link in ordered if link.earlier == course_id}
    listed, requiring = found.prerequisites.get(course_id, ()), found.listing(course_id)
    body = side(_("Before it:"), before, listed) + side(_("After it:"), after, requiring)
    if linked:
        closest = title(linked[0].other(course_id))
        headline = _("{course} is most closely tied to {other}.", course=course, other=closest)
    else:
        headline = _("No course is clearly tied to {course} beyond general ability.", course=course)
        nearest: dict[str, Link] = {}
        for link in ordered:
            if link.other(course_id) not in (*listed, *requiring):
                nearest.setdefault(link.other(course_id), link)
        rows = [entry(*each) for each in list(nearest.items())[:NEAREST_SHOWN]]
        body += ["", _("The nearest, none of them certain:"), *rows] if rows else []
    # Whoever fails one course fails others more often, so a rule about any other says little.
    named = {course_id, *tied, *listed, *requiring}
    about = [rule for rule in found.rules if course_id in rule.courses and rule.courses <= named]
    return lines(headline, *body, *_rules(turn, found.program, about, tied))


def _pair(turn: Turn, found: Associations, links: list[Link]) -> str:
    """Students may have taken the two either way round. A link in either order leads."""
    link, *reverse = sorted(
        links, key=lambda each: (each.verdict != "linked", not each.through, -each.students)
    )
    pair, title = {link.earlier, link.later}, turn.terms.title
    names = {"earlier": title(link.earlier), "later": title(link.later)}
    requirements = _requirements(turn, found, [link.earlier, link.later])
    if link.through:
        via = title(link.through)
        headline = _("{earlier} and {later} are related, but through {via}.", via=via, **names)
    elif link.verdict != "linked":
        headline = _("{earlier} and {later} show no clear link beyond general ability.", **names)
    elif requirements:
        headline = _("{earlier} bears on {later}.", **names)
    else:
        headline = _("{earlier} bears on {later}, though it is no listed prerequisite.", **names)
    figures = [
        _("With {course} first: {details}", course=title(k.earlier), details=evidence(k, title))
        for k in (link, *reverse)
    ]
    orders = [each for each in found.order_effects if {each.first, each.second} == pair]
    about = [r for r in found.rules if r.courses == pair]
    return lines(
        headline,
        *requirements,
        *figures,
        "",
        _order(turn, max(orders, key=lambda each: (each.mattered, each.in_order), default=None)),
        *_rules(turn, found.program, about, pair if link.verdict == "linked" else set()),
    )


def _requirements(turn: Turn, found: Associations, course_ids: list[str]) -> list[str]:
    """What the catalogue says of two courses, or of one and its prerequisites."""
    pairs = list(permutations(course_ids, 2))
    pairs = pairs or [
        (each, id_) for id_ in course_ids for each in found.prerequisites.get(id_, ())
    ]
    said = []
    for earlier, later in pairs:
        names = {"earlier": turn.terms.title(earlier), "later": turn.terms.title(later)}
        if (through := found.required_through(earlier, later)) == earlier:
            said.append(_("{earlier} is a listed prerequisite of {later}.", **names))
        elif through:
            names["via"] = turn.terms.title(through)
            said.append(_("{earlier} is a prerequisite of {later} only by way of {via}.", **names))
    return said


def _order(turn: Turn, effect: OrderEffect | None) -> str:
    if effect is None:
        return _("Too few students took them another way round to tell whether order matters.")
    if not effect.mattered:
        return _("The order in which students took them made no clear difference.")
    gain = turn.reader.catalogue.scale.shown_change(effect.gain)
    return _(
        "Order mattered: taking {first} first went with {gain} points in {second}, "
        "which is a pattern and no proof of cause.",
        first=turn.terms.title(effect.first),
        second=turn.terms.title(effect.second),
        gain=signed(gain, 1),
    )


def _rules(turn: Turn, program: str, rules: list[Rule], linked: set[str]) -> list[str]:
    """Those about failing first, and among them those along a link."""

    def interest(rule: Rule) -> tuple[bool, bool, int, float]:
        along = bool(linked & rule.courses)
        return rule.band == FAIL_BAND, along, -len(rule.antecedent), rule.lift

    chosen = sorted(rules, key=interest, reverse=True)[:RULES_SHOWN]
    scale = turn.reader.catalogue.scale.of(program)
    said = [line for rule in chosen for line in ("", rule_in_words(turn, rule, scale))]
    caution = _("Such counts do not allow for ability, so they can stand out without a link.")
    return [*said, caution] if any(len(rule.courses - linked) > 1 for rule in chosen) else said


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
    return Reply(
        _no_figures(turn, course_ids), "no_data", (button(_("Course groups"), "/clusters"),)
    )


def _no_figures(turn: Turn, course_ids: list[str]) -> str:
    return _(
        "I can't link {courses}: it takes {least} students of your programmes with marks in two "
        "courses, one taken in an earlier term than the other.",
        courses=turn.terms.titles(course_ids),
        least=MIN_GROUP,
    )


def _method(turn: Turn) -> str:
    return lines(
        _("“Link” is how closely two courses' grades move together among equally able students."),
        _("A prerequisite is the catalogue's rule, and may or may not show as a link."),
        _("“Raw correlation” ignores ability, so nearly every pair of courses shows some."),
        _(
            "Both run from −1 to 1. I call courses tied from a link of {least}, "
            "if chance is an unlikely cause. It does not prove that one causes the other.",
            least=turn.settings.associations.min_adjusted,
        ),
    )


async def _chart(turn: Turn, found: Associations, course_ids: list[str]) -> Reply:
    course_id, *others = course_ids
    titles = turn.reader.catalogue.titles

    def draw(font: str) -> bytes:
        from bot.conversation.answers.associations.links_chart import course_links

        return course_links(found, course_id, titles, font=font, including=others)

    text = _("How other courses are tied to {course}.", course=turn.terms.title(course_id))
    return Reply(text, files=(await turn.chart("links", draw),))


ASSOC = Command(
    "assoc",
    N_("How courses are linked"),
    for_advisors(assoc),
    example="Statistics",
    uses={"": "course program"},
    courses="several",
    charted=True,
)
