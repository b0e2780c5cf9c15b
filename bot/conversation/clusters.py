"""/clusters: a programme's course groups, its bottlenecks and its hidden prerequisites."""

from bot.access.advisor import Advisor
from bot.conversation.associations import program_buttons
from bot.conversation.paging import page_of
from bot.conversation.phrases import button, clauses, lines, percent
from bot.conversation.request import Request
from bot.conversation.turn import Turn, denied, not_trained
from bot.conversation.wording import _, ngettext
from bot.reply import Attachment, Reply
from engine.associations.results import Associations, CourseGroup, strongest_first

SHOWN = 3


async def clusters(turn: Turn, advisor: Advisor) -> Reply:
    asked = (turn.request.option("program") or turn.request.words).casefold()
    if asked and asked not in map(str.casefold, advisor.programs):
        return denied()
    available = [each for each in await advisor.associations() if each.groups]
    found = next((each for each in available if asked in ("", each.program.casefold())), None)
    if found is None:
        return not_trained()
    request = Request("clusters").with_(program=found.program)
    if turn.request.view == "all":
        page = page_of(found.groups, turn.request, 1)
        members = (f"• {turn.terms.course(id_)}" for id_ in page.items[0].courses)
        return Reply(lines(page.items[0].name, *members, "", page.position), buttons=page.buttons)
    text = lines(
        ngettext(
            "The courses of {program} form {n} group.",
            "The courses of {program} form {n} groups, whose grades move together.",
            len(found.groups),
            program=found.program or _("the programme"),
        ),
        "",
        *(_group(turn, group) for group in found.groups),
        *_bottlenecks(turn, found),
        *_unofficial(turn, found),
    )
    buttons = (
        button(_("Each group in full"), request.with_(view="all")),
        *(
            button(turn.terms.title(each.course_id), Request("assoc").with_(course=each.course_id))
            for each in found.bottlenecks[:SHOWN]
        ),
        *program_buttons(request, available, found),
    )
    return Reply(text, buttons=buttons, files=await _charts(turn, found))


def _group(turn: Turn, group: CourseGroup) -> str:
    members = clauses(map(turn.terms.title, group.courses[:SHOWN]))
    if len(group.courses) > SHOWN:
        members = _("{courses} and {count} more", courses=members, count=len(group.courses) - SHOWN)
    return lines(f"• {group.name}", f"   {members}")


def _bottlenecks(turn: Turn, found: Associations) -> list[str]:
    entries = [
        "• "
        + _(
            "{course}: {share} fail it, and it leads to {later}",
            course=turn.terms.title(each.course_id),
            share=percent(each.fail_rate),
            later=turn.terms.titles(each.leads_to[:SHOWN]),
        )
        for each in found.bottlenecks[:SHOWN]
    ]
    return ["", _("Bottlenecks:"), *entries] if entries else []


def _unofficial(turn: Turn, found: Associations) -> list[str]:
    links = [link for link in found.links if link.verdict == "linked" and not link.official]
    entries = [
        f"• {turn.terms.title(link.earlier)} → {turn.terms.title(link.later)} ({link.adjusted:.2f})"
        for link in strongest_first(links)[:SHOWN]
    ]
    return ["", _("Strong links that are no listed prerequisite:"), *entries] if entries else []


async def _charts(turn: Turn, found: Associations) -> tuple[Attachment, ...]:
    titles = turn.reader.catalogue.titles

    def draw_map(font: str) -> bytes:
        from bot.conversation.charts.heat import heat_map

        return heat_map(found, titles, font=font)

    def draw_graph(font: str) -> bytes:
        from bot.conversation.charts.links import link_graph

        return link_graph(found, titles, font=font)

    heat = await turn.chart("heat-map", draw_map)
    if any(link.verdict == "linked" for link in found.links):
        return heat, await turn.chart("links-by-term", draw_graph)
    return (heat,)
