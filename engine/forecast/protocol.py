"""The shape that every grade forecaster shares."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.scale import Scale


@dataclass(frozen=True)
class History:
    """All that a forecaster may know: nothing from the forecast term or later.

    marks: graded first sittings of closed terms, oldest first.
        student_id, course_id, order, grade, credits, program, category
    activity: student_id, order and only the columns that the operator listed as inputs.
    coursework: student_id, course_id, order and a summary of each finished gradebook row.
    so_far: the same at one stage of every term, the forecast one included; in a backtest only.
    """

    scale: Scale
    marks: pd.DataFrame
    activity: pd.DataFrame
    coursework: pd.DataFrame | None = None
    so_far: pd.DataFrame | None = None


class Forecaster(Protocol):
    def forecast(self, history: History, enrolments: pd.DataFrame) -> NDArray[np.float64]:
        """A grade for each enrolment (the columns of `marks`, without `grade`), in their order.

        NaN where the method lacks data; the effects baseline then answers.
        """
        ...
