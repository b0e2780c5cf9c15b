"""The settings of training and of the academic rules."""

from datetime import date, time
from typing import Any, Literal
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
    term_dates: dict[str, tuple[date, date]] = Field(default_factory=dict)
    days_off: tuple[date | tuple[date, date], ...] = ()
    periods: dict[str, tuple[time, time]] = Field(default_factory=dict)

    @field_validator("term_dates", "days_off", "periods")
    @classmethod
    def _in_order(cls, spans: Any) -> Any:
        for span in spans.values() if isinstance(spans, dict) else spans:
            if isinstance(span, tuple) and span[1] < span[0]:
                raise ValueError(f"{span[1]} lies before {span[0]}; write the start first")
        return spans

    def is_off(self, day: date) -> bool:
        spans = (each if isinstance(each, tuple) else (each, each) for each in self.days_off)
        return any(first <= day <= last for first, last in spans)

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
