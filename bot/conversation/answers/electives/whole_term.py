"""The term around the electives, in words: what is required, the load, and what it rests on."""

from bot.access.student import StudentFile
from bot.conversation.answers.electives.wording import coming_term, problem_in_words
from bot.conversation.text.formatting import lines, listed, number, sentences
from bot.conversation.text.prerequisites import obstacles
from bot.conversation.text.translation import N_, _, ngettext
from bot.conversation.turn import Turn
from bot.published.planning import Planning
from engine.electives.results import ForDegree
from engine.planning.bundles import TOLERANCE
from engine.planning.results import Conditions, Problem, Term
from engine.planning.timetable.term_times import UncheckedTime

UNCHECKED_TIME = {
    "no_timetable": N_("I have no timetable for {term}, so check the times yourself."),
    "unannounced": N_("{course} has no time yet, so I can't rule out a clash."),
    "unread": N_("I couldn't read the time of {course} (“{text}”), so I can't rule out a clash."),
    "not_comparable": N_(
        "I can't compare the time of {course} (“{text}”) with that of {other} (“{other_text}”)."
    ),
    "cut_short": N_("{course} has too many sections for me to rule out a clash."),
}


async def first_things(turn: Turn, student: StudentFile, planning: Planning, term: Term) -> str:
    """For a student who is failing: a person and the retakes, before any plan."""
    names, position, titles = await student.advisor_names(), planning.position, turn.terms.titles
    likely = [course for course in position.current if planning.risks.is_probable(course)]
    failed = [course for course in position.last_failed if course not in position.passed]
    owed = position.retakes or [course for course in failed if course not in position.current]
    return lines(
        _("Retakes come before electives. Plan them with your advisor, {name}.", name=listed(names))
        if names
        else _("Retakes come before electives. Plan them with an advisor."),
        _("Still to pass: {courses}.", courses=titles(owed)) if {*owed} - {*term.retakes} else None,
        _(
            "This term, {courses} may need a retake too. You can still change that.",
            courses=titles(likely),
        )
        if likely
        else None,
    )


def required_lines(turn: Turn, planning: Planning, term: Term) -> list[str]:
    def named(courses: list[str] | tuple[str, ...]) -> str:
        if not turn.reader.catalogue.has_credits:
            return turn.terms.titles(courses)
        return listed(
            _(
                "{course} ({credits} cr.)",
                course=turn.terms.title(course),
                credits=number(planning.program.courses[course].credits),
            )
            for course in courses
        )

    first_tries = [course for course in term.required if course not in term.retakes]
    return [
        *([_("Retakes: {courses}", courses=named(term.retakes))] if term.retakes else []),
        *([_("Required: {courses}", courses=named(first_tries))] if first_tries else []),
    ]


def waiting_lines(turn: Turn, waiting: tuple[Problem, ...]) -> list[str]:
    if not waiting:
        return []
    reasons = [problem_in_words(turn, each) for each in waiting if each.obstacle != "credits"]
    if no_room := [each.course_id or "" for each in waiting if each.obstacle == "credits"]:
        reasons.append(_("The term has no room for {courses}.", courses=turn.terms.titles(no_room)))
    return [_("Required, but for a later term:"), *(f"• {reason}" for reason in reasons)]


def degree_lines(turn: Turn, degree: ForDegree) -> list[str | None]:
    if degree.last_term is None:
        return []
    values = {"term": degree.last_term, "courses": turn.terms.titles(degree.beside)}
    later = ngettext(
        "Your own conditions put graduation off by {n} term.",
        "Your own conditions put graduation off by {n} terms.",
        degree.later_by,
    )
    return [
        _("To graduate in {term}, your /plan also has {courses} in that term.", **values)
        if degree.beside
        else _("This keeps your /plan to graduate in {term}.", **values),
        *(
            _("Your /plan leaves {course} for {term}.", course=turn.terms.title(course), term=term)
            for course, term in degree.put_off
        ),
        f"⚠ {later}" if degree.later_by else None,
    ]


def total_line(turn: Turn, term: Term, credits: float) -> str:
    values = {"total": number(credits), "most": number(term.full_load), "term": coming_term(turn)}
    counts_credits = turn.reader.catalogue.has_credits
    total = (
        _("Credits in {term}: {total} in all.", **values)
        if counts_credits
        else _("Courses in {term}: {total} in all.", **values)
    )
    if credits <= term.full_load + TOLERANCE:
        return total
    if turn.settings.planning.max_credits:
        return "⚠ " + sentences(total, _("The limit is {most}.", **values))
    heavy = _("Few students here carry more than {most}, so ask your advisor first.", **values)
    return "⚠ " + sentences(total, heavy)


def condition_lines(turn: Turn, planning: Planning, conditions: Conditions) -> list[str]:
    risks = planning.risks
    found = []
    for course in sorted(conditions.rests_on, key=lambda course: -(risks.of(course) or 0)):
        share = risks.of(course)
        rests = _(
            "For {courses} you first have to pass {course} this term.",
            courses=turn.terms.titles(conditions.rests_on[course]),
            course=turn.terms.title(course),
        )
        chance = None if share is None else _("Fail risk there: {risk}.", risk=turn.risk(share))
        found.append(f"{'⚠' if risks.is_worrying(course) else '•'} {sentences(rests, chance)}")
    found += [f"? {obstacles(turn.terms, *each)}" for each in conditions.unchecked.items()]
    return [*found, *dict.fromkeys(f"? {_time(turn, each)}" for each in conditions.times)]


def _time(turn: Turn, doubt: UncheckedTime) -> str:
    return _(
        UNCHECKED_TIME[doubt.reason],
        term=coming_term(turn),
        course=turn.terms.title(doubt.course_id),
        text=doubt.text,
        other=turn.terms.title(doubt.other_id),
        other_text=doubt.other_text,
    )
