"""Why a forecast is what it is, in plain words."""

from collections import defaultdict
from collections.abc import Iterable

from bot.conversation.text.formatting import Terms, clauses, listed, number, percent, sentences
from bot.conversation.text.translation import N_, _
from bot.conversation.turn import Turn
from bot.published.documents import StudentRecord
from engine.associations.results import Rule
from engine.forecast.results import OF_THE_COURSE, OF_THE_WORK, Forecast, Reason, ReasonKind
from engine.scale import BANDS, FAIL_BAND, Scale

SAFE = 0.1  # under this risk of failing, no weakness is named to staff
# What each kind says when it lowered the forecast, and when it raised it. No mark is named.
GENERAL = {
    "related_course": (
        N_("weak in the courses that lead to this one"),
        N_("strong in the courses that lead to this one"),
    ),
    "overall_record": (N_("lower results than most so far"), N_("good results so far")),
    "recent_form": (N_("results dipped lately"), N_("results improved lately")),
    "retake": (N_("is taking this course again"), N_("has seen this course before")),
    "load": (N_("a heavier load than classmates"), N_("a lighter load than classmates")),
    "course_difficulty": (N_("a demanding course"), N_("most students get on well in it")),
    "course_drift": (
        N_("the course has got harder lately"),
        N_("the course has gone better lately"),
    ),
    "activity": (N_("study activity so far"), N_("study activity so far")),
    "scores": (N_("low scores so far in this course"), N_("good scores so far in this course")),
    "no_history": (N_("no earlier results to go on"), N_("no earlier results to go on")),
}


def general_reasons(forecast: Forecast | None) -> str | None:
    """Why the risk is high, or why it is low, for a list of students."""
    if forecast is None:
        return None
    shifts: dict[ReasonKind, float] = defaultdict(float)
    for reason in forecast.reasons:
        shifts[reason.kind] += reason.shift
    safe = forecast.fail_risk < SAFE
    telling = [kind for kind, shift in shifts.items() if (shift > 0) == safe]
    # What holds for the whole class does not say why this student is on the list.
    personal = [kind for kind in telling if kind not in OF_THE_COURSE]
    work = {each.kind: _of_the_work(each) for each in forecast.reasons if each.kind in OF_THE_WORK}
    return clauses(work.get(kind) or _(GENERAL[kind][safe]) for kind in personal or telling) or None


async def detailed_reasons(turn: Turn, record: StudentRecord, forecast: Forecast) -> list[str]:
    """With the marks behind them, for the student and their advisor."""
    related = [reason.course_id for reason in forecast.reasons if reason.course_id]
    own = record.standing[-1].average if record.standing else None
    averages = await turn.reader.course_averages(related)
    return [
        f"{'▲' if reason.shift > 0 else '▼' if reason.shift < 0 else '•'} "
        + _capitalised(_detailed(turn, reason, own, averages.get(reason.course_id or "")))
        for reason in forecast.reasons
    ]


def work_note(turn: Turn, forecasts: Iterable[Forecast | None]) -> str | None:
    """Which forecasts have seen this term's work, and where its weights are a guess."""
    seen = [each for each in forecasts if each and each.marked]
    if not seen:
        return None
    every = dict.fromkeys(each.course_id for each in seen)
    guessed = dict.fromkeys(each.course_id for each in seen if each.weights_guessed)
    return sentences(
        _("This takes in the work so far in {courses}.", courses=turn.terms.titles(every)),
        _(
            "In {courses}, the weights of the work are a guess from its points.",
            courses=turn.terms.titles(guessed),
        )
        if guessed
        else None,
    )


def rule_in_words(turn: Turn, rule: Rule, scale: Scale) -> str:
    return _(
        "Of {students} students who {before}, {hits} then {after}: "
        "{share}, against {usual} of all.",
        students=rule.students,
        before=listed(_result(turn, course, band, scale) for course, band in rule.antecedent),
        hits=rule.hits,
        after=_result(turn, rule.course_id, rule.band, scale),
        share=percent(rule.confidence),
        usual=percent(rule.confidence / rule.lift),
    )


def _result(turn: Turn, course_id: str, band: str, scale: Scale) -> str:
    title = turn.terms.title(course_id)
    if band == FAIL_BAND:
        return _("failed {course}", course=title)
    edges = (scale.high, *scale.band_floors)
    top, floor = edges[BANDS.index(band) :][:2]
    marks = "–".join(map(number, scale.shown_range(floor, top)))
    return _("got {marks} in {course}", marks=marks, course=title)


def _of_the_work(reason: Reason) -> str:
    if reason.kind == "missing_work":
        return _missing_work(reason)
    if reason.value is None:
        return _general(reason)
    return _(
        "{reason} ({item}: {score})",
        reason=_general(reason),
        item=reason.column,
        score=percent(reason.value),
    )


def _missing_work(reason: Reason) -> str:
    count, among, item = int(reason.value or 0), int(reason.reference or 0), reason.column
    if count == 1:
        return _("{item} is missing", item=item)
    if count == among:
        return _(
            "the last {count} assignments are missing, most recently {item}", count=count, item=item
        )
    return _(
        "{count} of the last {among} assignments are missing, most recently {item}",
        count=count,
        among=among,
        item=item,
    )


def _general(reason: Reason) -> str:
    return _(GENERAL[reason.kind][reason.shift > 0])


def _detailed(turn: Turn, reason: Reason, own: float | None, course_average: float | None) -> str:
    terms, value = turn.terms, reason.value
    if reason.kind in OF_THE_WORK:
        return _of_the_work(reason)
    if reason.kind == "activity" and reason.column:
        return _("the university's record of {column}", column=reason.column.replace("_", " "))
    if reason.kind == "overall_record" and own is not None:
        return _(
            "{reason} (average {average})", reason=_general(reason), average=terms.average(own)
        )
    if value is None:
        return _general(reason)
    match reason.kind:
        case "related_course" if reason.course_id:
            low_is_good = turn.reader.catalogue.scale.low_is_good
            return _related(terms, reason.course_id, value, course_average, low_is_good)
        case "retake":
            return _("a retake, after {mark} last time", mark=terms.mark(value))
        case "load" if reason.reference and turn.reader.catalogue.has_credits:
            load = {"credits": number(value), "usual": f"{reason.reference:.0f}"}
            return _("{credits} credits this term, where {usual} is usual", **load)
    return _general(reason)


def _related(
    terms: Terms, course_id: str, mark: float, average: float | None, low_is_good: bool
) -> str:
    values = {"course": terms.title(course_id), "mark": terms.mark(mark)}
    if average is None or float(gap := terms.points(abs(mark - average))) == 0:
        return _("{course} {mark}; it is closely tied to this course", **values)
    if (mark < average) != low_is_good:
        text = N_("{course} {mark}, {gap} below its average; it is closely tied to this course")
    else:
        text = N_("{course} {mark}, {gap} above its average; it is closely tied to this course")
    return _(text, gap=gap, **values)


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
