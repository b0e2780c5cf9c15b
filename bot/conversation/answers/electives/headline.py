"""What a plan suggests in a line or two, and on what grounds."""

from bot.conversation.answers.electives.wording import coming_term, problem_in_words
from bot.conversation.text.formatting import lines, number, sentences
from bot.conversation.text.translation import N_, _, ngettext
from bot.conversation.turn import Turn
from engine.electives.results import Advice, PlanRequest
from engine.planning.results import USUAL_COUNT, Problem

BASIS = {
    "effects": N_("Chosen for how students' core results changed after taking them."),
    "fit": N_("No elective open to you is shown to raise rank, so these are chosen for fit."),
    "published": N_("Chosen by the rank change that the model predicts for them."),
}


def headline(
    turn: Turn, advice: Advice, wishes: PlanRequest, chosen: tuple[str, ...]
) -> list[str | None]:
    term, problem = coming_term(turn), advice.problem
    if advice.bundles:
        titles = turn.terms.titles(chosen)
        return [
            _("For {term}, I suggest {courses}.", term=term, courses=titles),
            _shortfall(turn, advice, wishes, problem) if problem else None,
        ]
    if advice.term.troubles and not wishes.pinned:
        return [_("For {term}, I suggest no electives on top.", term=term)]
    if needs_none(advice, wishes):
        return [_("For {term}, I suggest no electives.", term=term), _why_none(advice)]
    return [
        _("I can't find electives that work in {term}.", term=term),
        problem_in_words(turn, problem) if problem else None,
        _required(advice) if problem and problem.obstacle == "credits" else None,
    ]


def is_full(advice: Advice, wishes: PlanRequest) -> bool:
    """It is the usual load that leaves no room, and not a limit that the student set."""
    no_room = advice.problem is not None and advice.problem.obstacle == "credits"
    return no_room and (wishes.credits is None or advice.credits < wishes.credits)


def needs_none(advice: Advice, wishes: PlanRequest) -> bool:
    if advice.degree and advice.degree.needs_none:
        return True
    return is_full(advice, wishes) or (advice.term.has_enough and advice.problem is None)


def _why_none(advice: Advice) -> str:
    if advice.degree and advice.degree.last_term is None:
        return _("Once you pass what is under way, your degree needs no further course.")
    if advice.degree and advice.degree.needs_none:
        return _("Your earliest graduation has no use for one in that term.")
    if advice.problem:
        return _("Your required courses already make a full term.")
    return _(
        "Once you pass what is under way, you have every required course and as many credits as "
        "students usually finish with. Ask your advisor to confirm that you can graduate."
    )


def _shortfall(turn: Turn, advice: Advice, wishes: PlanRequest, problem: Problem) -> str:
    if is_full(advice, wishes):
        return _("More would make the term too heavy.")
    if problem.obstacle == "delays" and not wishes.count:
        return problem_in_words(turn, problem)
    fewer = _("That is fewer than {count}.", count=wishes.count or USUAL_COUNT)
    return "⚠ " + sentences(fewer, problem_in_words(turn, problem))


def basis(advice: Advice) -> str:
    best = advice.bundles[0].courses if advice.bundles else ()
    if any(each.why == "interest" and each.course_id in best for each in advice.electives):
        return _("What matches your interest comes first.")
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


def method(turn: Turn, advice: Advice) -> str:
    return lines(
        basis(advice),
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
