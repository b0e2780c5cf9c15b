"""A course's card, which follows every answer about it."""

from collections.abc import Sequence

from bot.conversation.answers.course.subject import Subject
from bot.conversation.answers.degree.courses import counts_line
from bot.conversation.text.formatting import few, lines, listed, number, percent, sentences
from bot.conversation.text.meetings import component_name, section_name, section_time
from bot.conversation.text.prerequisites import described
from bot.conversation.text.translation import _, ngettext
from bot.published.courses import Taught

DESCRIPTION_LENGTH = 240
SECTIONS_SHOWN = 4
NAMES_SHOWN = 4


async def card(
    course: Subject, *, with_sections: bool = True, with_description: bool = True
) -> str:
    turn, entry = course.turn, course.entry
    prepares = (await turn.reader.prepares_for(course.id))[:3]
    opens = [turn.terms.title(each) for each in course.facts.opens]
    text = course.facts.about.description if with_description else ""
    shown = sorted(course.near_terms[:2], key=list(course.facts.terms).index)
    return lines(
        turn.terms.course(course.id),
        (text[:DESCRIPTION_LENGTH].rstrip() + "…" if text and is_cut(course) else text) or None,
        None if credits(course) is None else _("Credits: {value}", value=credits(course)),
        _("Department: {value}", value=course.facts.about.department)
        if course.facts.about.department
        else None,
        *described(turn.terms, entry.needs),
        _("Good preparation: {courses}", courses=turn.terms.titles(prepares)) if prepares else None,
        _("Opens: {courses}", courses=few(opens, NAMES_SHOWN)) if opens else None,
        await counts_line(turn, course.id),
        _("Runs in: {terms}", terms=listed(entry.runs)) if entry.runs else None,
        None
        if entry.rating is None
        else _("Teaching rating: {value}", value=f"{entry.rating:.1f}"),
        await results(course) if turn.reader.staff else None,
        *(_term(course, term) for term in (shown or entry.runs[-1:]) if with_sections),
    )


def is_cut(course: Subject) -> bool:
    return len(course.facts.about.description) > DESCRIPTION_LENGTH


def credits(course: Subject) -> str | None:
    is_known = course.turn.reader.catalogue.has_credits and course.entry.credits is not None
    return number(course.entry.credits or 0) if is_known else None


async def results(course: Subject) -> str:
    found = await course.turn.reader.course_results(course.id)
    if found is None or (overall := found.overall) is None:
        return _("Results: too few students to show.")
    average = course.turn.terms.average(overall.average)
    return sentences(
        _("Results: {count} students, average {average}.", count=overall.students, average=average),
        None
        if overall.fail_rate is None
        else _("{share} failed.", share=percent(overall.fail_rate)),
    )


def section_lines(course: Subject, term: str, sections: Sequence[Taught]) -> list[str]:
    has_parts = len({each.section.component for each in course.sections(term)}) > 1
    found = []
    for each in sections:
        section = each.section
        name = section_name(section.label)
        if has_parts:
            name = f"{component_name(section.component).capitalize()} {section.label}".strip()
        time = section_time(section, short=True) if section.text else ""
        details = " · ".join(filter(None, [time, listed(each.rooms), listed(course.names([each]))]))
        text = _("{name}: {details}", name=name, details=details) if name and details else None
        found += [f"• {text or name or details}"] if name or details else []
    return found


def _term(course: Subject, term: str) -> str | None:
    found = section_lines(course, term, course.sections(term))
    more = len(found) - SECTIONS_SHOWN
    rest = "• " + ngettext("{n} more section", "{n} more sections", more) if more > 0 else None
    return "\n" + lines(term, *found[:SECTIONS_SHOWN], rest) if found else None
