"""The settings of training and of the academic rules."""

from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Field, field_validator

from bot.section import Section


class Calendar(Section):
    # A term like 202410 is easily typed without its quotes.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    current_term: str | None = Field(
        None, description="The term under way, which closes all earlier ones; inferred unless set."
    )
    coming_term: str | None = Field(
        None, description="The term that elective advice is for; inferred unless set."
    )
    time_zone: str = Field("UTC", description="The university's time zone, like Asia/Taipei.")

    @field_validator("time_zone")
    @classmethod
    def _known(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError("not a time zone; write one like Europe/Helsinki") from None
        return name


class Curriculum(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    core: dict[str, tuple[str, ...]] = Field(
        {}, description="Each programme's core courses, in place of those given or inferred."
    )


class Forecasting(Section):
    method: Literal["auto", "blend", "effects", "spca", "kmeans-bp"] = Field(
        "auto", description="The grade forecaster: auto, blend, effects, spca or kmeans-bp."
    )
    activity_columns: tuple[str, ...] = Field(
        (), description="The columns of the activity file that forecasts may use."
    )
    seed: int = Field(0, ge=0, lt=2**32, description="Seeds all training, so that it repeats.")


class Electives(Section):
    method: Literal["effects", "linear", "nonlinear", "network"] = Field(
        "effects", description="What ranks electives: effects, linear, nonlinear or network."
    )


class Linking(Section):
    min_adjusted: float = Field(
        0.2, ge=0, le=1, description="The least correlation, beyond general ability, of a link."
    )
    rule_students: int = Field(10, ge=1, description="The fewest students behind a rule.")
