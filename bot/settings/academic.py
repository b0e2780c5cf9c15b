"""The settings of training and of the academic rules."""

from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Field, field_validator

from bot.settings.section import Section
from engine.forecast.methods.listing import AUTO, SERVABLE


class Calendar(Section):
    # A term like 202410 is easily typed without its quotes.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    current_term: str | None = None
    coming_term: str | None = None
    time_zone: str = "UTC"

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

    core: dict[str, tuple[str, ...]] = Field({})


class Forecasting(Section):
    method: str = AUTO
    activity_columns: tuple[str, ...] = ()
    seed: int = Field(0, ge=0, lt=2**32)

    @field_validator("method")
    @classmethod
    def _listed(cls, name: str) -> str:
        if name not in SERVABLE:
            raise ValueError(f"must be one of {', '.join(SERVABLE)}")
        return name


class Electives(Section):
    method: Literal["effects", "linear", "nonlinear", "network"] = "effects"


class Planning(Section):
    max_credits: float | None = Field(None, gt=0)


class Linking(Section):
    min_adjusted: float = Field(0.2, ge=0, le=1)
    rule_students: int = Field(10, ge=1)
