"""The settings of training and of the academic rules."""

from typing import Literal

from pydantic import Field

from bot.section import Section


class Calendar(Section):
    current_term: str | None = None
    coming_term: str | None = None
    time_zone: str = "UTC"


class Forecasting(Section):
    method: Literal["auto", "blend", "effects", "spca", "kmeans-bp"] = "auto"
    activity_columns: tuple[str, ...] = ()
    seed: int = 0


class Electives(Section):
    method: Literal["effects", "linear", "nonlinear", "network"] = "effects"


class Linking(Section):
    min_adjusted: float = Field(0.2, ge=0, le=1)
    rule_students: int = Field(10, ge=1)
