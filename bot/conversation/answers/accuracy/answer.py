"""/accuracy: how the forecasts did on finished terms."""

from collections.abc import Iterator

from bot.conversation.audience import for_everyone
from bot.conversation.command import Command
from bot.conversation.text.formatting import lines, listed, percent, sentences
from bot.conversation.text.translation import N_, _
from bot.conversation.turn import Turn
from bot.messages import Reply
from engine.forecast.results import Accuracy
from engine.small_groups import MIN_GROUP


async def accuracy(turn: Turn) -> Reply:
    models = await turn.reader.models()
    found = models.accuracy if models else None
    if found is None or found.forecasts < MIN_GROUP:
        return Reply(
            _("There are too few finished terms here to test my forecasts yet."), "no_data"
        )
    errors = _(
        "Tested on {terms} here, forecasts were off by {error} points on average "
        "(a simple model: {baseline}), and {coverage} of grades fell in the range I gave.",
        terms=listed(found.terms),
        error=turn.terms.fine_points(found.mean_error),
        baseline=turn.terms.fine_points(found.baseline_error),
        coverage=percent(found.coverage),
    )
    if found.fails < MIN_GROUP:
        return Reply(
            lines(
                errors, _("Too few students failed to judge the fail risk."), *_stages(turn, found)
            )
        )
    caught = percent(found.fails_caught / found.fails)
    fails = _(
        "The tenth of enrolments that I rated riskiest held {share} of the fails.", share=caught
    )
    return Reply(lines(errors, fails, *_stages(turn, found)))


def _stages(turn: Turn, found: Accuracy) -> Iterator[str]:
    if found.stages:
        yield from ("", _("With gradebooks, by how much of a course was marked:"))
    for each in found.stages:
        errors = _(
            "{stage}: off by {error} points (from transcripts alone: {before}), "
            "and {coverage} in range.",
            stage=percent(each.stage),
            error=turn.terms.fine_points(each.mean_error),
            before=turn.terms.fine_points(each.transcript_error),
            coverage=percent(each.coverage),
        )
        caught = None
        if each.fails >= MIN_GROUP:
            share = percent(each.fails_caught / each.fails)
            caught = _("The riskiest tenth held {share} of the fails.", share=share)
        yield "• " + sentences(errors, caught)


ACCURACY = Command("accuracy", N_("How accurate is it?"), for_everyone(accuracy))
