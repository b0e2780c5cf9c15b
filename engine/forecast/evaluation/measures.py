"""How good a set of forecasts was."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from engine.forecast.methods.kmeans_bp import error_report
from engine.forecast.methods.spca.inputs import bands_of
from engine.forecast.timeline import pass_marks
from engine.scale import Scale

FLAGGED = 0.1
RISK_EDGES = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5)


@dataclass(frozen=True)
class ErrorBand:
    up_to: float  # grade points
    share: float


@dataclass(frozen=True)
class RiskGroup:
    forecasts: int
    mean_risk: float
    fail_rate: float


@dataclass(frozen=True)
class Measures:
    """None where a measure is undefined, such as AUC without a fail."""

    forecasts: int
    answered: int  # by the method itself; the effects baseline gave the rest
    rmse: float
    mae: float
    optimism: float  # by how much the forecasts were better than the marks, on average
    mark_precision: float | None  # the mean of 1 - |error| / mark
    error_bands: tuple[ErrorBand, ...]
    band_accuracy: float
    precision: float  # these three are of the bands A to E, averaged over the bands that occur
    recall: float
    f1: float
    coverage: float
    range_width: float
    fails: int
    fail_rate: float
    mean_risk: float
    auc: float | None
    brier: float
    calibration: tuple[RiskGroup, ...]
    fails_caught: int
    caught_share: float | None  # of all fails, among the tenth with the highest risk


def measure(rows: pd.DataFrame, scale: Scale) -> Measures:
    """Of at least one row with program, grade, forecast, low, high, fail_risk and answered."""
    grade, forecast = rows.grade.to_numpy(float), rows.forecast.to_numpy(float)
    risk, failed = rows.fail_risk.to_numpy(float), grade < pass_marks(rows, scale)
    errors = error_report(grade, forecast, scale)
    bands, forecast_bands = bands_of(scale, grade), bands_of(scale, forecast)
    precision, recall, f1, _ = precision_recall_fscore_support(
        bands, forecast_bands, labels=np.unique(bands), average="macro", zero_division=0
    )
    fails, caught = int(failed.sum()), fails_caught(failed, risk)
    group = np.searchsorted(RISK_EDGES, risk, side="right")
    return Measures(
        forecasts=len(rows),
        answered=int(rows.answered.sum()),
        rmse=errors.rmse,
        mae=errors.mae,
        optimism=float((forecast - grade).mean()),
        mark_precision=errors.precision,
        error_bands=tuple(ErrorBand(*band) for band in errors.spread),
        band_accuracy=float((bands == forecast_bands).mean()),
        precision=float(precision),
        recall=float(recall),
        f1=float(f1),
        coverage=float(rows.grade.between(rows.low, rows.high).mean()),
        range_width=float((rows.high - rows.low).mean()),
        fails=fails,
        fail_rate=fails / len(rows),
        mean_risk=float(risk.mean()),
        auc=float(roc_auc_score(failed, risk)) if 0 < fails < len(rows) else None,
        brier=float(((risk - failed) ** 2).mean()),
        calibration=tuple(
            RiskGroup(int(own.sum()), float(risk[own].mean()), float(failed[own].mean()))
            for own in (group == each for each in np.unique(group))
        ),
        fails_caught=caught,
        caught_share=caught / fails if fails else None,
    )


def fails_caught(failed: NDArray[np.bool_], risk: NDArray[np.float64]) -> int:
    """Among the tenth with the highest risk."""
    flagged = np.argsort(-risk, kind="stable")[: max(round(FLAGGED * len(risk)), 1)]
    return int(failed[flagged].sum())
