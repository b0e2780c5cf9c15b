"""/electives: what to take in the coming term."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from bot.access.student import StudentFile
from bot.conversation import advising
from bot.conversation.answers.electives.whole_term import (
    condition_lines,
    first_things,
    required_lines,
    total_line,
    waiting_lines,
)
from bot.conversation.answers.electives.wording import (
    change_in_words,
    coming_term,
    elective_lines,
    gain_of,
    problem_in_words,
)
from bot.conversation.audience import for_students
from bot.conversation.command import Command
from bot.conversation.request import Request
from bot.conversation.text.formatting import button, lines, number, paragraphs, sentences, signed
from bot.conversation.text.paging import page_of
from bot.conversation.text.translation import N_, _, ngettext
from bot.conversation.turn import Interruption, Turn, not_trained
from bot.messages import Button, Reply
from bot.published.planning import Planning
from engine.electives.advice import advise
from engine.electives.results import Advice, Bundle, PlanRequest, ScoredElective
from engine.planning.results import MOST_ELECTIVES, USUAL_COUNT, Problem

PAGE_SIZE = 5
QUICK_COUNT = 4  # a search for more electives can take long enough to hold others up
BASIS = {
    "effects": N_("Chosen for how students' core results changed after taking them."),
    "fit": N_("No elective open to you is shown to raise rank, so these are chosen for fit."),
    "published": N_("Chosen by the rank change that the model predicts for them."),
}


async def electives(turn: Turn, student: StudentFile) -> Reply:
    wishes = _wishes(turn)
    planning = await planning_for(student, wishes)
    advice = await advice_for(planning, wishes)
    plan = turn.request.with_(view=None, page=None)
    if turn.request.view == "why":
        return Reply(_method(turn, advice), buttons=(button(_("Back to the plan"), plan),))
    if turn.request.view == "all" and advice.electives:
        return await _all_electives(turn, student, advice, plan)
    term, best = advice.term, advice.bundles[0] if advice.bundles else Bundle((), 0, None)
    by_id = {elective.course_id: elective for elective in advice.electives}
    chosen = [by_id[id_] for id_ in best.courses]
    text = paragraphs(
        await first_things(turn, student, planning, term) if term.troubles else None,
        lines(*_headline(turn, advice, wishes)),
        lines(*required_lines(turn, planning, term)),
        lines(*await described(turn, student, chosen)),
        lines(
            total_line(turn, term, term.credits + best.credits) if chosen or term.credits else None,
            *(condition_lines(turn, planning, advice.conditions) if advice.conditions else []),
        ),
        lines(*waiting_lines(turn, term.waiting)),
        change_in_words(best.change, gain_of(best, chosen))
        if best.change and not term.troubles
        else None,
        lines(_("Also good:"), *(_alternative(turn, each, advice) for each in advice.bundles[1:]))
        if advice.bundles[1:]
        else None,
    )
    answered = chosen or term.troubles or _needs_none(advice, wishes)
    return Reply(text, "ok" if answered else "no_data", _buttons(turn, advice, wishes, plan))


async def advice_for(planning: Planning, wishes: PlanRequest) -> Advice:
    asked = planning.program, planning.position, wishes, planning.risks
    if (wishes.count or USUAL_COUNT) <= QUICK_COUNT:
        return advise(*asked)
    return await asyncio.to_thread(advise, *asked)


async def planning_for(student: StudentFile, wishes: PlanRequest) -> Planning:
    if found := await student.planning(wishes):
        return found
    if student.record.active:
        raise Interruption(not_trained())
    text = _("The records don't show you as studying now, so I have no term to plan.")
    raise Interruption(Reply(text, "no_data"))


def _headline(turn: Turn, advice: Advice, wishes: PlanRequest) -> list[str | None]:
    term, problem = coming_term(turn), advice.problem
    if advice.bundles:
        titles = turn.terms.titles(advice.bundles[0].courses)
        return [
            _("For {term}, I suggest {courses}.", term=term, courses=titles),
            _shortfall(turn, advice, wishes, problem) if problem else None,
            _basis(advice),
        ]
    if advice.term.troubles and not wishes.pinned:
        return [_("For {term}, I suggest no electives on top.", term=term)]
    if _needs_none(advice, wishes):
        return [_("For {term}, I suggest no electives.", term=term), _why_none(advice)]
    return [
        _("I can't find electives that work in {term}.", term=term),
        problem_in_words(turn, problem) if problem else None,
        _required(advice) if problem and problem.obstacle == "credits" else None,
    ]


def _is_full(advice: Advice, wishes: PlanRequest) -> bool:
    """It is the usual load that leaves no room, and not a limit that the student set."""
    no_room = advice.problem is not None and advice.problem.obstacle == "credits"
    return no_room and wishes.credits is None and not wishes.pinned


def _needs_none(advice: Advice, wishes: PlanRequest) -> bool:
    return _is_full(advice, wishes) or (advice.term.has_enough and advice.problem is None)


def _why_none(advice: Advice) -> str:
    if advice.problem:
        return _("Your required courses already make a full term.")
    return _(
        "Once you pass what is under way, you have every required course and as many credits as "
        "students usually finish with. Ask your advisor to confirm that you can graduate."
    )


def _shortfall(turn: Turn, advice: Advice, wishes: PlanRequest, problem: Problem) -> str:
    if _is_full(advice, wishes):
        return _("More would make the term too heavy.")
    fewer = _("That is fewer than {count}.", count=wishes.count or USUAL_COUNT)
    return "⚠ " + sentences(fewer, problem_in_words(turn, problem))


def _buttons(turn: Turn, advice: Advice, wishes: PlanRequest, plan: Request) -> tuple[Button, ...]:
    best = advice.bundles[0].courses if advice.bundles else ()
    registered = {each.course_id for each in advice.electives if each.why == "registered"}
    buttons = [
        button(
            _("Not {course}", course=turn.terms.title(id_)),
            plan.with_(skip=[*wishes.excluded, id_], pin=[p for p in wishes.pinned if p != id_]),
        )
        for id_ in best[:3]
        if id_ not in registered
    ]
    if best:
        buttons.append(button(_("All electives"), plan.with_(view="all")))
        buttons.append(button(_("Why these?"), plan.with_(view="why")))
    if advice.term.troubles:
        buttons.append(button(_("My forecast"), "/forecast"))
    elif _needs_none(advice, wishes) and not (wishes.count or wishes.most_credits):
        buttons.append(button(_("Add one anyway"), replace(plan, words=str(len(best) + 1))))
    if not wishes.other_departments and (best or not _is_full(advice, wishes)):
        buttons.append(button(_("Other departments too"), plan.with_(other=1)))
    if wishes != PlanRequest(most_credits=wishes.most_credits):
        buttons.append(button(_("Start afresh"), "/electives"))
    return tuple(buttons)


def _wishes(turn: Turn) -> PlanRequest:
    request, amount = turn.request, r"(\d{1,3}(?:[.,]\d{1,2})?)"
    asked = re.fullmatch(rf"(?:(\d{{1,2}})(?:[\s,，]+{amount})?)?", request.words)
    required = re.fullmatch(f"{amount}?", request.option("required"))
    pinned = tuple(request.ids("pin"))
    count = int(asked[1]) if asked and asked[1] else None
    if not (asked and required) or count == 0 or max(count or 0, len(pinned)) > MOST_ELECTIVES:
        text = _(
            "Give a number of electives from 1 to {most}, then the term's credits if you like: "
            "/electives 2 20",
            most=MOST_ELECTIVES,
        )
        raise Interruption(Reply(text, "unclear", (button(_("Pick electives"), "/electives"),)))
    credits, required_credits = (
        float(text.replace(",", ".")) if text else None for text in (asked[2], required[1])
    )
    excluded = tuple(request.ids("skip"))
    other = bool(request.option("other"))
    most = turn.settings.planning.max_credits
    return PlanRequest(count, credits, required_credits, pinned, excluded, other, most)


async def described(
    turn: Turn, student: StudentFile, chosen: Sequence[ScoredElective]
) -> list[str]:
    forecasts = await advising.forecasts_for(student, [each.course_id for each in chosen])
    return [
        line
        for each in chosen
        for line in ("", *elective_lines(turn, each, forecasts.get(each.course_id)))
    ]


async def _all_electives(turn: Turn, student: StudentFile, advice: Advice, plan: Request) -> Reply:
    page = page_of(advice.electives, turn.request, PAGE_SIZE)
    headline = ngettext(
        "{n} elective is open to you in {term}.",
        "{n} electives are open to you in {term}, best first.",
        len(advice.electives),
        term=coming_term(turn),
    )
    pins = [
        button(
            _("Keep {course}", course=turn.terms.title(each.course_id)),
            plan.with_(pin=[*plan.ids("pin"), each.course_id]),
        )
        for each in page.items
        if each.why not in ("pinned", "registered")
    ]
    text = lines(headline, *await described(turn, student, page.items), "", page.position)
    return Reply(text, buttons=(*pins, *page.buttons, button(_("Back to the plan"), plan)))


def _alternative(turn: Turn, bundle: Bundle, advice: Advice) -> str:
    titles = " + ".join(map(turn.terms.title, bundle.courses))
    if (gain := gain_of(bundle, advice.electives)) is None:
        return f"• {titles}"
    return "• " + _("{courses}: {points} PR", courses=titles, points=signed(gain, 1))


def _basis(advice: Advice) -> str:
    best = advice.bundles[0].courses if advice.bundles else ()
    helpful = [each for each in advice.electives if each.verdict == "helps"]
    if advice.basis == "fit" and advice.core_left and helpful:
        return ngettext(
            "None of these is shown to raise rank, but {n} other elective open to you is.",
            "None of these is shown to raise rank, but {n} other electives open to you are.",
            len(helpful),
        )
    if best and all(e.why in ("pinned", "registered") for e in advice.electives[: len(best)]):
        return _("These are your own choices.")
    if not advice.core_left and advice.basis == "effects":
        return _("You have no core course left to move your rank. These helped earlier students.")
    if not advice.core_left:
        return _("You have no core course left to move your rank, so these are chosen for fit.")
    return _(BASIS[advice.basis])


def _required(advice: Advice) -> str:
    return _(
        "I allowed {credits} credits for required courses. To change that: /electives required=12",
        credits=number(advice.term.credits),
    )


def _method(turn: Turn, advice: Advice) -> str:
    return lines(
        _basis(advice),
        "",
        _(
            "“PR” beside an elective is the rank it may add, judging by earlier students. "
            "It is a pattern in past grades, not a promise."
        ),
        _("“Fit” is how well it builds on what you have done. Easy grading earns it nothing."),
        _("I only suggest what runs in {term} and fits your timetable.", term=coming_term(turn)),
        _("I leave out any course that you would probably fail."),
        _required(advice),
    )


ELECTIVES = Command(
    "electives",
    N_("What to take next term"),
    for_students(electives),
    uses={"": "words pin skip required other"},
    course_options=("pin", "skip"),
    first_step_for=("student",),
)
