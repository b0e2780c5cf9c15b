"""Whether a student may take a course, and what failing it would hold up."""

import math
from dataclasses import replace

from bot.conversation.answers.course import catalogue
from bot.conversation.answers.course.subject import Subject
from bot.conversation.answers.plan.fail_cost import delay_in_words
from bot.conversation.audience import student_meant, whose
from bot.conversation.text.formatting import few, lines, sentences
from bot.conversation.text.prerequisites import obstacles
from bot.conversation.text.translation import _, ngettext
from bot.messages import Reply
from engine.planning.documents import Offer, StudentPosition
from engine.planning.term_plan import TermPlan
from engine.prerequisites import Progress, Requirement, check

MOST_NAMED = 8


async def eligible(course: Subject) -> Reply:
    turn, asked = course.turn, course.asked_terms
    student = await student_meant(turn)
    ahead = [term for term in asked if not turn.reader.catalogue.has_begun(term)]
    if asked and not (student and ahead):
        return catalogue.runs(course)
    if student is None:
        return catalogue.prerequisites(course)
    way = await student.way_to_degree()
    if (position := way.position if way else await student.position()) is None:
        reply = Reply(_("The records show no current studies to check that against."), "no_data")
    else:
        term = next((each for each in ahead if course.sections(each)), [*ahead, course.coming][0])
        reply = _may_take(course, term, await turn.reader.courses.offer(), position)
    return whose(student, reply)


def _may_take(course: Subject, term: str, offer: Offer, position: StudentPosition) -> Reply:
    terms, listing = course.turn.terms, offer.courses[course.id]
    values = {"course": course.title, "term": term}
    if course.id in (*position.signed_up, *position.registered, *position.booked):
        return Reply(_("{course} is already booked.", **values))
    if not listing.repeatable:
        if passed := [each for each in (course.id, *listing.twins) if each in position.passed]:
            return Reply(_("{course} is already passed.", course=terms.course(passed[0])))
        if course.id in position.current:
            return Reply(_("{course} is already under way.", **values))
    plan = TermPlan(offer, position)
    if term == course.coming:
        plan.hold(each for each in (*position.required, *position.registered) if each != course.id)
    needs = plan.check(course.id)
    why, earlier = obstacles(terms, course.id, needs), terms.titles(needs.rests_on)
    resting = _("That also rests on passing {earlier} this term.", earlier=earlier)
    if needs.verdict == "blocked":
        return Reply(sentences(_("Not as things stand."), why), verdict="blocked")
    if not course.sections(term):
        absent = course.absent(term)
        met = None if needs.verdict == "unchecked" else _("Its prerequisites are no obstacle.")
        later = [
            each for each in course.near_terms if not course.turn.reader.catalogue.has_begun(each)
        ]
        text = lines(
            absent.text,
            sentences(met or why, resting if earlier else None),
            _("{course} runs in {term}.", course=course.title, term=terms.terms(later))
            if later
            else None,
        )
        return replace(
            absent, text=text, verdict="blocked" if absent.status == "ok" else "unchecked"
        )
    if term == course.coming and (
        in_the_way := not plan.fits(course.id) and plan.in_the_way(course.id)
    ):
        text = _(
            "In {term}, {course} clashes with {others}, which that term already holds.",
            others=terms.titles(in_the_way),
            **values,
        )
        return Reply(
            lines(
                text, why or _("Its prerequisites are no obstacle."), resting if earlier else None
            ),
            verdict="blocked",
        )
    if needs.verdict == "unchecked":
        text = sentences(
            _("I can't fully check {courses} for {term}.", courses=course.title, term=term), why
        )
        return Reply(lines(text, resting if earlier else None), verdict="unchecked")
    if earlier:
        text = _(
            "Yes, after passing {earlier} this term: {course} runs in {term}.",
            earlier=earlier,
            **values,
        )
    elif listing.needs:
        text = _("Yes: the prerequisites of {course} are met, and it runs in {term}.", **values)
    else:
        text = _("Yes: {course} lists no prerequisites, and it runs in {term}.", **values)
    return Reply(text, verdict=needs.verdict)


def assuming_all_but(need: Requirement, lacking: set[str], planned: set[str]) -> Progress:
    """The best case for whoever has not passed these courses."""
    passed = dict.fromkeys({*need.courses} - lacking, math.inf)
    return Progress(passed, planned=planned, credits=math.inf)


async def blocks(course: Subject) -> Reply:
    turn, entries = course.turn, course.turn.reader.catalogue.courses
    student = await student_meant(turn)
    passed = {a.course_id for a in student.record.attempts if a.earns_credit} if student else set()
    if student and course.id in passed:
        text = _("{course} is already passed, so it blocks nothing.", course=course.title)
        return whose(student, Reply(text))
    delay = await delay_in_words(turn, student, course.id)
    if not course.facts.opens:
        reply = catalogue.nothing_follows(course)
        return replace(reply, text=lines(reply.text, delay))
    waves = await _held_up(course, passed)
    direct, further = waves[0] if waves else [], [each for wave in waves[1:] for each in wave]
    open_anyway = [each for each in course.facts.opens if each not in {*direct, *further, *passed}]

    def named(ids: list[str]) -> str:
        return few([entries[each].title for each in ids], MOST_NAMED)

    again = [term for term in course.near_terms if not turn.reader.catalogue.has_begun(term)]
    text = lines(
        ngettext(
            "Failing or dropping {course} would block {n} course: {courses}.",
            "Failing or dropping {course} would block {n} courses: {courses}.",
            len(direct),
            course=course.title,
            courses=named(direct),
        )
        if direct
        else _("Failing or dropping {course} would block no course outright.", course=course.title),
        _("These would have to wait in turn: {courses}.", courses=named(further))
        if further
        else None,
        _("These ask for it, but may have another way in: {courses}.", courses=named(open_anyway))
        if open_anyway
        else None,
        delay,
        catalogue.unread_mentions(course),
        _("The next chance to take it is {term}.", term=again[0])
        if again
        else course.absent(course.coming).text,
    )
    return whose(student, Reply(text)) if student else Reply(text)


async def _held_up(course: Subject, passed: set[str]) -> list[list[str]]:
    """Those that cannot do without it, then those that cannot do without them, and so on."""
    reader, lacking, waves = course.turn.reader, {course.id}, []
    candidates = list(course.facts.opens)
    while wave := [
        each
        for each in dict.fromkeys(candidates)
        if each not in lacking
        and each not in passed
        and (need := reader.catalogue.courses[each].needs)
        and not check(need, assuming_all_but(need, lacking, set())).is_open
    ]:
        waves.append(wave)
        lacking.update(wave)
        facts = await reader.courses.facts_of(wave)
        candidates = [later for each in wave for later in facts[each].opens]
    return waves
