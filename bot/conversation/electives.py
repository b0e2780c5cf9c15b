"""/electives and /whatif: what to take in the coming term."""

import asyncio
import re
from collections.abc import Sequence

from bot import advising
from bot.access.student import StudentFile
from bot.conversation.paging import page_of
from bot.conversation.phrases import button, lines, number, sentences, signed
from bot.conversation.plans import (
    change_in_words,
    coming_term,
    elective_lines,
    gain_of,
    problem_in_words,
)
from bot.conversation.request import Request
from bot.conversation.turn import Interruption, Turn, not_trained
from bot.conversation.wording import N_, _, ngettext
from bot.reply import Button, Reply
from engine.rank.planning import ProgramElectives, StudentPosition, advise, assess
from engine.rank.results import MOST_ELECTIVES, Advice, Bundle, PlanRequest, Problem, ScoredElective

PAGE_SIZE = 5
QUICK_COUNT = 4  # a search for more electives can take long enough to hold others up
BASIS = {
    "effects": N_("Chosen for how students' core results changed after taking them."),
    "fit": N_("No elective open to you is shown to raise rank, so these are chosen for fit."),
    "published": N_("Chosen by the rank change that the model predicts for them."),
}


async def electives(turn: Turn, student: StudentFile) -> Reply:
    wishes = _wishes(turn.request)
    advice = await _advice(*await _planning(student), wishes)
    plan = turn.request.with_(view=None, page=None)
    if turn.request.view == "why":
        return Reply(_method(turn, advice), buttons=(button(_("Back to the plan"), plan),))
    if turn.request.view == "all" and advice.electives:
        return await _all_electives(turn, student, advice, plan)
    if not advice.bundles:
        return _no_plan(turn, advice, wishes, plan)
    best, *others = advice.bundles
    by_id = {elective.course_id: elective for elective in advice.electives}
    titles = turn.terms.titles(best.courses)
    text = lines(
        _("For {term}, I suggest {courses}.", term=coming_term(turn), courses=titles),
        _shortfall(turn, advice.problem, wishes) if advice.problem else None,
        _basis(advice),
        *await _described(turn, student, [by_id[id_] for id_ in best.courses if id_ in by_id]),
        "",
        change_in_words(best.change, gain_of(best, advice.electives)) if best.change else None,
        *(["", _("Also good:")] if others else []),
        *(_alternative(turn, each, advice) for each in others),
    )
    swaps = [
        button(
            _("Not {course}", course=turn.terms.title(id_)),
            plan.with_(skip=[*wishes.excluded, id_], pin=[p for p in wishes.pinned if p != id_]),
        )
        for id_ in best.courses[:3]
        if id_ in by_id and by_id[id_].why != "registered"
    ]
    more = [
        button(_("All electives"), plan.with_(view="all")),
        button(_("Why these?"), plan.with_(view="why")),
    ]
    return Reply(text, buttons=(*swaps, *more, *_adjustments(wishes, plan)))


async def whatif(turn: Turn, student: StudentFile) -> Reply:
    course_ids = turn.request.ids("course")
    if len(course_ids) > MOST_ELECTIVES:
        return Reply(_("I can weigh up to {most} courses at once.", most=MOST_ELECTIVES), "unclear")
    program, position = await _planning(student)
    own = assess(program, position, tuple(course_ids))
    ours = await _advice(program, position, PlanRequest(count=len(course_ids)))
    values = {"courses": turn.terms.titles(course_ids), "term": coming_term(turn)}
    differs = ours.bundles and set(ours.bundles[0].courses) != set(course_ids)
    text = lines(
        _("As things stand, {courses} won't work in {term}.", **values)
        if own.problems
        else _("You can take {courses} in {term}.", **values),
        *dict.fromkeys(f"⚠ {problem_in_words(turn, problem)}" for problem in own.problems),
        change_in_words(own.bundle.change, gain_of(own.bundle, own.electives))
        if own.bundle.change
        else _("I can't predict a change in rank: that takes a rank now and core courses ahead."),
        *await _described(turn, student, own.electives),
        "",
        *(
            [_("My own pick, to compare:"), _alternative(turn, ours.bundles[0], ours)]
            if differs
            else []
        ),
    )
    return Reply(text, buttons=(button(_("Pick electives"), "/electives"),))


async def _advice(program: ProgramElectives, own: StudentPosition, wishes: PlanRequest) -> Advice:
    if wishes.count <= QUICK_COUNT:
        return advise(program, own, wishes)
    return await asyncio.to_thread(advise, program, own, wishes)


async def _planning(student: StudentFile) -> tuple[ProgramElectives, StudentPosition]:
    if found := await student.planning():
        return found
    if student.record.active:
        raise Interruption(not_trained())
    text = _("The records don't show you as studying now, so I have no term to plan.")
    raise Interruption(Reply(text, "no_data"))


def _wishes(request: Request) -> PlanRequest:
    amount = r"(\d{1,3}(?:[.,]\d{1,2})?)"
    asked = re.fullmatch(rf"(?:(\d{{1,2}})(?:[\s,，]+{amount})?)?", request.words)
    required = re.fullmatch(f"{amount}?", request.option("required"))
    pinned = tuple(request.ids("pin"))
    count = max(int(asked[1] or PlanRequest.count), len(pinned)) if asked else 0
    if not (asked and required and 1 <= count <= MOST_ELECTIVES):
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
    return PlanRequest(count, credits, required_credits, pinned, excluded, other)


async def _described(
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
    text = lines(headline, *await _described(turn, student, page.items), "", page.position)
    return Reply(text, buttons=(*pins, *page.buttons, button(_("Back to the plan"), plan)))


def _no_plan(turn: Turn, advice: Advice, wishes: PlanRequest, plan: Request) -> Reply:
    problem = advice.problem
    text = lines(
        _("I can't find a plan that works in {term}.", term=coming_term(turn)),
        problem_in_words(turn, problem) if problem else None,
        _required(advice) if problem and problem.obstacle == "credits" else None,
    )
    return Reply(text, "no_data", tuple(_adjustments(wishes, plan)))


def _shortfall(turn: Turn, problem: Problem, wishes: PlanRequest) -> str:
    fewer = _("That is fewer than {count}.", count=wishes.count)
    return "⚠ " + sentences(fewer, problem_in_words(turn, problem))


def _adjustments(wishes: PlanRequest, plan: Request) -> list[Button]:
    buttons = []
    if not wishes.other_departments:
        buttons.append(button(_("Other departments too"), plan.with_(other=1)))
    if wishes != PlanRequest():
        buttons.append(button(_("Start afresh"), "/electives"))
    return buttons


def _alternative(turn: Turn, bundle: Bundle, advice: Advice) -> str:
    titles = " + ".join(map(turn.terms.title, bundle.courses))
    if (gain := gain_of(bundle, advice.electives)) is None:
        return f"• {titles}"
    return "• " + _("{courses}: {points} PR", courses=titles, points=signed(gain, 1))


def _basis(advice: Advice) -> str:
    if not advice.core_left and advice.basis == "effects":
        return _("You have no core course left to move your rank. These helped earlier students.")
    if not advice.core_left:
        return _("You have no core course left to move your rank, so these are chosen for fit.")
    return _(BASIS[advice.basis])


def _required(advice: Advice) -> str:
    return _(
        "I allowed {credits} credits for required courses. To change that: /electives required=12",
        credits=number(advice.required_credits),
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
        _required(advice),
    )
