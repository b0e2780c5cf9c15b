"""/whatif: a plan of the student's own for the coming term."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean

from bot.access.student import StudentFile
from bot.conversation.answers.electives.advice import advice_for, described, planning_for
from bot.conversation.answers.electives.asking import conditions_in
from bot.conversation.answers.electives.plan import request_for
from bot.conversation.answers.electives.whole_term import (
    condition_lines,
    first_things,
    required_lines,
    total_line,
    waiting_lines,
)
from bot.conversation.answers.electives.wishes import PLAN, off_hours, wishes_line
from bot.conversation.answers.electives.wording import (
    change_in_words,
    coming_term,
    gain_of,
    problem_in_words,
)
from bot.conversation.audience import for_students
from bot.conversation.command import Command
from bot.conversation.text.formatting import button, clauses, lines, number, sentences, signed
from bot.conversation.text.translation import N_, _
from bot.conversation.turn import Turn
from bot.messages import Button, Reply
from bot.published.planning import Planning
from engine.electives.advice import assess
from engine.electives.results import Advice, Assessment, PlanRequest, ScoredElective
from engine.planning.draft import amount_of
from engine.planning.results import MOST_ELECTIVES
from engine.planning.timetable.choosing import week_of
from engine.planning.timetable.hours import Hours
from engine.prerequisites import Verdict

HEADLINES = {
    "works": N_("You can take {courses} in {term}."),
    "if_passed": N_("You can take {courses} in {term} only if you first pass {earlier}."),
    "unchecked": N_("I can't fully check {courses} for {term}."),
    "blocked": N_("As things stand, {courses} won't work in {term}."),
}


async def whatif(turn: Turn, student: StudentFile) -> Reply:
    course_ids = turn.request.ids("course")
    if len(course_ids) > MOST_ELECTIVES:
        return Reply(_("I can weigh up to {most} courses at once.", most=MOST_ELECTIVES), "unclear")
    conditions = tuple(conditions_in(turn.request))
    terms = replace(request_for(turn, conditions), excluded=tuple(turn.request.ids("skip")))
    wishes = replace(terms, pinned=tuple(course_ids))
    planning = await planning_for(student, wishes)
    own = assess(planning.program, planning.position, wishes, planning.risks)
    chosen = [each for each in own.electives if each.why != "required"]
    ours = None
    if chosen:
        ours = await advice_for(
            planning, replace(terms, count=len(chosen)), turn.chat.state.plan_wishes
        )
    is_open = own.verdict != "blocked"
    doomed = [each.course_id for each in chosen if planning.risks.is_probable(each.course_id)]
    has_rank = is_open and chosen and planning.risks.predicts and not own.term.troubles
    missed = _missed(turn, planning, own, wishes, amount_of(conditions, "least"))
    text = lines(
        sentences(
            *_verdicts(turn, planning, own, wishes),
            _("I can't promise all of your wishes: see below.") if missed else None,
        ),
        wishes_line(turn, conditions),
        *missed,
        _(
            "I advise against it: you would probably fail {courses}.",
            courses=turn.terms.titles(doomed),
        )
        if doomed and is_open
        else None,
        *dict.fromkeys(f"⚠ {problem_in_words(turn, problem)}" for problem in own.problems),
        *condition_lines(turn, planning, own.conditions),
        *(["", await first_things(turn, student, planning, own.term)] if own.term.troubles else []),
        "",
        *required_lines(turn, planning, own.term),
        total_line(turn, own.term, own.credits),
        *waiting_lines(turn, own.term.waiting),
        *await described(turn, student, own.electives),
        *(["", _rank(own)] if has_rank else []),
        *(_comparison(turn, chosen, ours, is_open) if ours else []),
    )
    buttons = [_adopting(turn, len(chosen))] if is_open and chosen else []
    buttons.append(button(_("Pick electives"), PLAN))
    return Reply(text, buttons=tuple(buttons), verdict=own.verdict)


def _verdicts(turn: Turn, planning: Planning, own: Assessment, wishes: PlanRequest) -> list[str]:
    """Where only some of the courses are in the way, the rest get a verdict of their own."""

    def said(verdict: Verdict, courses: Iterable[str], earlier: Iterable[str] = ()) -> str:
        names = {"courses": turn.terms.titles(courses), "earlier": turn.terms.titles(earlier)}
        return _(HEADLINES[verdict], term=coming_term(turn), **names)

    blocked = {id_ for problem in own.problems for id_ in (problem.course_id, *problem.others)}
    rest = tuple(id_ for id_ in wishes.pinned if id_ not in blocked)
    if own.problems and rest:
        without = assess(planning.program, planning.position, replace(wishes, pinned=rest))
        if not without.problems:
            return [
                said("blocked", (id_ for id_ in wishes.pinned if id_ in blocked)),
                said(without.verdict, rest, without.conditions.rests_on),
            ]
    return [said(own.verdict, wishes.pinned, own.conditions.rests_on)]


def _missed(
    turn: Turn, planning: Planning, own: Assessment, wishes: PlanRequest, least: float | None
) -> list[str]:
    found = []
    if wishes.hours != Hours():
        courses = dict.fromkeys([*own.term.required, *own.bundle.courses])
        week = week_of(planning.program.offer.times, wishes.hours, [*courses])
        found += off_hours(turn, wishes.hours, week, own.term.required)
    if least and own.credits < least:
        found.append("⚠ " + _("That makes only {total} credits.", total=number(own.credits)))
    return found


def _adopting(turn: Turn, count: int) -> Button:
    request = replace(turn.request, command=PLAN.command, words=str(count))
    return button(_("Make this my plan"), request.with_(view="adopt", page=None))


def _rank(own: Assessment) -> str:
    if change := own.bundle.change:
        return change_in_words(change, gain_of(own.bundle, own.electives))
    return _("I can't predict a change in rank: that takes a rank now and core courses ahead.")


def _comparison(turn: Turn, own: list[ScoredElective], advice: Advice, is_open: bool) -> list[str]:
    """Both plans by the same measures."""
    best = advice.bundles[0].courses if advice.bundles else ()
    if {*best} <= {each.course_id for each in own}:
        return []
    ours = [each for each in advice.electives if each.course_id in best]
    has_gains = any(each.pr_gain is not None for each in (*own, *ours))

    def summary(plan: list[ScoredElective]) -> dict[str, str]:
        gain = _("{points} PR", points=signed(sum(each.pr_gain or 0 for each in plan), 1))
        fit = _("fit {score}/10", score=round(10 * fmean(each.fit for each in plan)))
        return {
            "courses": " + ".join(turn.terms.title(each.course_id) for each in plan),
            "measures": clauses([gain, fit] if has_gains else [fit]),
        }

    return [
        "",
        *([_("Your pick: {courses} ({measures})", **summary(own))] if is_open else []),
        _("My pick: {courses} ({measures})", **summary(ours)),
    ]


WHATIF = Command(
    "whatif",
    N_("Weigh up my own plan"),
    for_students(whatif),
    example="EL1, EL3",
    uses={"": "course skip credits noday after before"},
    course_options=("course", "skip"),
    courses="several",
)
