"""The terms that a search covers, and the conditions on a course's sections in them."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.access.terms import place_of
from bot.conversation.answers.search.conditions import meant
from bot.conversation.hours import hours_in_words, hours_of, unreadable
from bot.conversation.text.formatting import either, listed
from bot.conversation.text.meetings import component_name
from bot.conversation.text.translation import _
from bot.conversation.turn import Interruption, Turn
from bot.conversation.understanding.terms import SEASONS, Terms
from bot.messages import Reply
from bot.published.courses import Directory, Taught
from engine.planning.timetable.hours import Hours

Sections = tuple[Taught, ...]
Runs = dict[str, dict[str, Sections]]  # by term, oldest first, and then course


@dataclass(frozen=True)
class OnSections:
    teachers: frozenset[str]
    component: str
    without: str
    hours: Hours | None
    said: dict[str, str]  # by option

    def narrowed(self, sections: Sections) -> Sections:
        """Those asked about: of the component, and the teacher's where they have one."""
        if self.component:
            sections = tuple(each for each in sections if each.section.component == self.component)
        if self.teachers:
            own = [each for each in sections if not self.teachers.isdisjoint(each.teachers)]
            taken = {each.section.component for each in own}
            rest = (each for each in sections if each.section.component not in taken)
            sections = (*own, *rest) if own else ()
        return sections

    def judge(self, sections: Sections) -> bool | None:
        if self.without and any(each.section.component == self.without for each in sections):
            return False
        if not (sections := self.narrowed(sections)):
            return False
        return self.hours.allow([each.section for each in sections]) if self.hours else True


def on_sections(turn: Turn, directory: Directory) -> OnSections:
    request, teachers, said = turn.request, [], {}
    for asked in request.ids("teacher"):
        if not (found := meant(asked, directory.teachers)):
            unknown = _("I have no courses on record for a teacher called “{name}”.", name=asked)
            raise Interruption(Reply(unknown, "no_data"))
        teachers += found
    if teachers:
        names = either(directory.teachers[each] for each in dict.fromkeys(teachers))
        said["teacher"] = _("taught by {names}", names=names)
    component, without = request.option("component").lower(), request.option("without").lower()
    if component:
        said["component"] = _("with a {component}", component=component_name(component))
    if without:
        said["without"] = _("with no {component} listed", component=component_name(without))
    hours = hours_of(request)
    said |= hours_in_words(hours)
    asked_hours = None if hours == Hours() else hours
    return OnSections(frozenset(teachers), component, without, asked_hours, said)


def usual_term(turn: Turn, directory: Directory) -> str | None:
    """The coming term, or else the latest that has a list of courses."""
    catalogue = turn.reader.catalogue
    soon = (catalogue.coming_term, catalogue.current_term)
    found = [term for term in soon if term in directory.listed_terms]
    others = (catalogue.current_term, *directory.listed_terms[-1:], catalogue.last_closed_term)
    return next(filter(None, (*found, *others)), None)


async def terms_asked(turn: Turn) -> list[str]:
    """A season is its next term that has courses, or else its last one."""
    catalogue, request = turn.reader.catalogue, turn.request
    found = [_label(asked, catalogue.terms) for asked in request.ids("term")]
    for asked in request.ids("season"):
        if not (season := SEASONS.get(asked.lower())):
            raise unreadable(request, "season", "season=spring")
        calendar = Terms(catalogue)
        coming, past = (calendar.of_seasons((season,), past=each) for each in (False, True))
        known = [t for t in (*coming, *past[-1:]) if await turn.reader.courses.sections_in(t)]
        found += known[:1] or coming or [asked]
    return list(dict.fromkeys(found))


def _label(asked: str, terms: tuple[str, ...]) -> str:
    place = None if asked in terms else place_of(asked, terms)
    return next((term for term in terms if place and place_of(term, terms) == place), asked)


async def runs_in(turn: Turn, terms: Sequence[str]) -> Runs:
    """Without the terms that have no courses on record. Interrupts if that leaves none."""
    ordered = (term for term in turn.reader.catalogue.terms if term in terms)
    found = {term: await turn.reader.courses.sections_in(term) for term in ordered}
    if not any(found.values()):
        raise Interruption(Reply(no_list(terms), "no_data"))
    return {term: courses for term, courses in found.items() if courses}


async def runs_of(turn: Turn, teachers: frozenset[str]) -> Runs:
    found: Runs = {}
    for teacher in sorted(teachers):
        for term, courses in (await turn.reader.courses.taught_by(teacher)).items():
            found.setdefault(term, {}).update(courses)
    return {term: found[term] for term in turn.reader.catalogue.terms if term in found}


def no_list(terms: Sequence[str]) -> str:
    if not terms:
        return _("I have no timetable on record for any term.")
    return _("I have no list of courses for {terms}.", terms=listed(terms))
