"""How a plan of electives, and what stands in its way, is put into words."""

from collections.abc import Iterable

from bot.conversation.text.formatting import listed, number, sentences, signed
from bot.conversation.text.prerequisites import obstacles
from bot.conversation.text.translation import N_, _
from bot.conversation.turn import Turn
from engine.electives.results import Bundle, RankChange, ScoredElective
from engine.forecast.results import Forecast
from engine.planning.results import Problem

WHY = {
    "helps": N_("Students did better in their core courses after taking it."),
    "ready": N_("Your results so far prepare you for it."),
    "follows": N_("It follows on from what you have taken."),
    "usual": N_("Students at your stage often take it."),
    "common": N_("Students in your programme often take it."),
    "open": N_("It is open to you, though few choose it at your stage."),
    "required": N_("Your programme requires it."),
    "interest": N_("It matches your interest."),
    "pinned": N_("Your own choice."),
    "registered": N_("You are already registered for it."),
}
WHY_WITH_COURSE = {
    "ready": N_("Your result in {course} prepares you for it."),
    "follows": N_("It follows on from {course}."),
}
ABOUT_THE_PLAN = {
    "no_electives": N_("I know of no electives in this programme."),
    "not_offered": N_("Too few electives run in {term}."),
    "already_taken": N_("The electives that run in {term} are already passed or under way."),
    "prerequisites": N_("The remaining electives need prerequisites that are not met yet."),
    "clash": N_("The remaining electives clash with each other or with core courses."),
    "credits": N_("They don't fit in that many credits."),
    "hours": N_("The remaining electives meet outside your days and hours."),
    "excluded": N_("Too few are left once the ones you ruled out are gone."),
    "too_risky": N_("The remaining electives would put you at a high risk of failing."),
    "delays": N_("Any other elective would add nothing to your degree, or put off graduation."),
    "too_few": N_("Fewer electives than that are open."),
    "too_many": N_("That is more electives than I can plan at once."),
    "unknown_course": N_("I have no record of that course."),
}
ABOUT_A_COURSE = {
    "not_offered": N_("{course} is not expected to run in {term}."),
    "already_taken": N_("{course} is already passed or under way."),
    "clash": N_("{course} clashes with {others}."),
    "credits": N_("{course} doesn't fit in the credits."),
    "excluded": N_("{course} is one that you ruled out."),
    "unknown_course": N_("I have no record of {course} to plan with."),
}


def problem_in_words(turn: Turn, problem: Problem) -> str:
    if problem.course_id and problem.needs:
        return obstacles(turn.terms, problem.course_id, problem.needs)
    term, others = coming_term(turn), turn.terms.titles(problem.others)
    text = ABOUT_A_COURSE.get(problem.obstacle, "")
    if problem.course_id and text and (others or "{others}" not in text):
        return _(text, course=turn.terms.title(problem.course_id), term=term, others=others)
    return _(ABOUT_THE_PLAN[problem.obstacle], term=term)


def coming_term(turn: Turn) -> str:
    return turn.reader.catalogue.coming_term or _("the coming term")


def gain_of(bundle: Bundle, electives: Iterable[ScoredElective]) -> float | None:
    """The electives' own share of the change in rank; the rest would come anyway."""
    gains = [each.pr_gain for each in electives if each.course_id in bundle.courses]
    known = [gain for gain in gains if gain is not None]
    return sum(known) if known else None


def change_in_words(change: RankChange, gain: float | None) -> str:
    return sentences(
        _(
            "Your rank a year on: about {points} PR (likely {low} to {high}).",
            points=signed(change.points),
            low=signed(change.low),
            high=signed(change.high),
        ),
        _("That follows from the marks I expect of your class, not from these courses.")
        if gain is None
        else _(
            "With electives that have no effect, it would be about {points}.",
            points=signed(change.points - gain),
        ),
    )


def elective_lines(
    turn: Turn, place: int, elective: ScoredElective, forecast: Forecast | None
) -> list[str]:
    facts = (
        [] if elective.pr_gain is None else [_("{points} PR", points=signed(elective.pr_gain, 1))]
    )
    if elective.why != "required" and (elective.verdict != "helps" or not facts):
        facts.append(_("fit {score}/10", score=round(10 * elective.fit)))
    if turn.reader.catalogue.has_credits:
        facts.append(_("{credits} cr.", credits=number(elective.credits)))
    if elective.rating is not None:
        facts.append(_("rated {rating}", rating=f"{elective.rating:.1f}"))
    expectation = _expectation(turn, forecast) if forecast else None
    return [
        f"{place}. {turn.terms.course(elective.course_id)}",
        *(["   " + " · ".join(facts)] if facts else []),
        "   " + sentences(_counts(elective), why_chosen(turn, elective), expectation),
    ]


def _counts(elective: ScoredElective) -> str | None:
    if elective.counts_for:
        return _("Counts for {requirements}.", requirements=listed(elective.counts_for))
    return None if elective.counts_for is None else _("It fills no open requirement.")


def why_chosen(turn: Turn, elective: ScoredElective) -> str:
    if elective.verdict == "hurts":
        return _("Take care: students did worse in their core courses after taking it.")
    if elective.verdict == "helps" and elective.why not in ("registered", "interest"):
        return _(WHY["helps"])
    if elective.because_of and elective.why in WHY_WITH_COURSE:
        return _(WHY_WITH_COURSE[elective.why], course=turn.terms.title(elective.because_of))
    return _(WHY[elective.why])


def _expectation(turn: Turn, forecast: Forecast) -> str:
    grade = turn.terms.grade(forecast.grade)
    between = turn.terms.between(forecast.low, forecast.high)
    worrying = forecast.fail_risk >= turn.threshold
    return sentences(
        _("Expect about {grade} ({range}).", grade=grade, range=between),
        _("⚠ Fail risk {risk}.", risk=turn.risk(forecast.fail_risk)) if worrying else None,
    )
