"""The report's plots, as PNG. Draw them inside `style.drawing`."""

import io

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bot.charts import style
from engine.backtest.scores import Backtest, Score
from engine.forecast.methods.listing import TITLES

SHADES = ("#0b4f7a", style.BLUE, style.PALE_BLUE, "#f0b48c", style.ORANGE)


def errors(result: Backtest) -> bytes:
    ranked = sorted(_answering(result), key=lambda score: -score.overall.rmse)
    axes = _axes(len(ranked))
    bars = axes.barh(
        [TITLES[score.method] for score in ranked],
        [score.overall.rmse for score in ranked],
        color=[style.BLUE if score is result.scores[0] else style.PALE_BLUE for score in ranked],
    )
    axes.bar_label(bars, fmt="%.3f", padding=4)
    axes.margins(x=0.12)
    axes.set_xlabel("RMSE in grade points; shorter is better")
    return _png(axes)


def error_bands(result: Backtest) -> bytes:
    scores = _answering(result)[::-1]
    axes, starts = _axes(len(scores) + 1), [0.0] * len(scores)
    names = [TITLES[score.method] for score in scores]
    for at, (band, shade) in enumerate(zip(scores[0].overall.error_bands, SHADES, strict=True)):
        shares = [100 * score.overall.error_bands[at].share for score in scores]
        axes.barh(names, shares, left=starts, color=shade, label=f"to {band.up_to:g}")
        starts = [start + each for start, each in zip(starts, shares, strict=True)]
    axes.legend(ncols=len(SHADES), frameon=False, loc="lower right", bbox_to_anchor=(1, 1))
    axes.set(xlabel="% of forecasts, by the size of their error", xlim=(0, 100))
    return _png(axes)


def calibration(result: Backtest) -> bytes:
    axes = _axes(8)
    axes.axline((0, 0), slope=1, color=style.RULE)
    first, *others = result.scores
    shown = [first, *(score for score in others if score.method == "effects")]
    for score, colour in zip(shown, (style.BLUE, style.ORANGE), strict=False):
        groups = score.overall.calibration
        risks = [100 * group.mean_risk for group in groups]
        rates = [100 * group.fail_rate for group in groups]
        axes.plot(risks, rates, "o-", color=colour, label=TITLES[score.method])
    axes.legend(frameon=False)
    axes.set(xlabel="Forecast risk of failing, %", ylabel="Failed, %")
    return _png(axes)


def _answering(result: Backtest) -> list[Score]:
    """A method that never answered would show the effects model's errors under its own name."""
    return [score for score in result.scores if score.overall.answered] or list(result.scores)


def _axes(rows: int) -> Axes:
    axes = Figure(figsize=(7.5, 1 + 0.36 * rows), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _png(axes: Axes) -> bytes:
    picture, figure = io.BytesIO(), axes.figure
    assert isinstance(figure, Figure)
    figure.savefig(picture, format="png", dpi=160)
    return picture.getvalue()
