"""The settings that say how to read a registrar's exports. Free of heavy imports."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True)


class Grading(Options):
    scale: str = "percent"
    min: float | None = None
    max: float | None = None
    pass_mark: float | None = Field(None, alias="pass")
    retake: Literal["best", "latest", "first", "all"] = "best"


class Importing(Options):
    pass
