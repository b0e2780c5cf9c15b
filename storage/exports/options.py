"""The settings that say how to read a registrar's exports. Free of heavy imports."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from storage.exports.vocabulary import shipped

Kind = Literal["grades", "wide", "students", "courses", "offerings", "staff", "activity", "ignore"]
GradeMeaning = Literal[
    "pass", "fail", "zero", "condoned", "withdrawn", "no_result", "awaited", "void"
]
StatusMeaning = Literal[
    "normal", "resit", "retake", "pass", "fail", "zero", "condoned", "exempt", "excluded",
    "no_credit", "pending", "withdrawn", "no_result", "void",
]  # fmt: skip
Category = Literal["core", "general", "elective", "free", "unknown"]
# People leave the quotes off `term = 20241`.
Text = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, populate_by_name=True, allow_inf_nan=False
    )


class Grading(Options):
    scale: str = Field(
        default="percent", description=f"A preset scale: {', '.join(shipped('scales'))}."
    )
    min: float | None = Field(
        default=None, description="The lowest mark, in place of the preset's."
    )
    max: float | None = Field(
        default=None, description="The highest mark, in place of the preset's."
    )
    pass_mark: float | None = Field(
        default=None,
        alias="pass",
        description="The worst mark that passes, in place of the preset's.",
    )
    low_is_good: bool | None = Field(
        default=None, description="Whether the lowest mark is the best."
    )
    retake: Literal["best", "latest", "first", "all"] = Field(
        default="best",
        description="The attempt that counts in averages: best, latest, first or all.",
    )
    words: dict[str, float | GradeMeaning] = Field(
        default={},
        description="Your own grade words, each with a mark or one of pass, fail, zero, "
        "condoned, withdrawn, no_result, awaited and void.",
    )

    @field_validator("scale")
    @classmethod
    def _is_a_preset(cls, name: str) -> str:
        if name not in shipped("scales"):
            raise ValueError(f"choose {', '.join(shipped('scales'))}, or set min, max and pass")
        return name

    @model_validator(mode="after")
    def _is_a_scale(self) -> Self:
        low, high, pass_mark = self.bounds
        if low >= high:
            raise ValueError("min must be below max; if low marks are good, set low_is_good = true")
        if not low <= pass_mark <= high:
            raise ValueError(f"pass ({pass_mark:g}) must lie from min to max ({low:g} to {high:g})")
        for word, mark in self.words.items():
            if isinstance(mark, float) and not low <= mark <= high:
                raise ValueError(f"the mark of {word} must lie from {low:g} to {high:g}")
        return self

    @property
    def bounds(self) -> tuple[float, float, float]:
        """Min, max and pass."""
        preset = shipped("scales")[self.scale]
        return (
            float(preset["min"] if self.min is None else self.min),
            float(preset["max"] if self.max is None else self.max),
            float(preset["pass"] if self.pass_mark is None else self.pass_mark),
        )

    @property
    def is_assumed(self) -> bool:
        """The operator has said nothing about the scale."""
        return not self.model_fields_set - {"retake", "words"}


class Importing(Options):
    encoding: str = Field(
        default="", description="The encoding of text files, such as gbk or big5."
    )
    term: Text = Field(default="", description="The term of files that name none.")
    course: Text = Field(default="", description="The course of grade files that name none.")
    student: Text = Field(default="", description="The student of grade files that name none.")
    duplicates: Literal["refuse", "resits", "last"] = Field(
        default="refuse",
        description="Rows that contradict each other in one sync: refuse them, read them as "
        "resits in file order, or keep the last.",
    )
    ignore_courses: tuple[Text, ...] = Field(
        default=(),
        description="Ids or titles of rows that are no course, such as subtotals; * is any text.",
    )
    term_months: tuple[Annotated[int, Field(ge=1, le=12)], ...] = Field(
        default=(),
        description="For dates in place of terms: the month in which each term's results begin, "
        "the academic year's first term first.",
    )
    southern_seasons: bool = Field(
        default=False, description="The academic year runs summer, autumn, winter, spring."
    )
    max_file_mb: int = Field(default=2000, gt=0, description="The largest file that is read.")
    max_unpacked_mb: int = Field(
        default=4000, gt=0, description="The largest workbook, once unpacked."
    )
    max_rows: int = Field(default=20_000_000, gt=0, description="The most rows in one sync.")
    columns: dict[str, str] = Field(
        default={},
        description="Your own headers, each with the field that it holds, or ignore; "
        "several for course_id or term are joined.",
    )
    kinds: dict[str, Kind] = Field(
        default={},
        description="File or sheet names (* is any text), each with its kind, where the columns "
        "leave it open: grades, wide, students, courses, offerings, staff, activity or ignore.",
    )
    terms: dict[str, Text] = Field(
        default={},
        description="Your own names of terms or seasons, each with one like 2026-1 or Fall.",
    )
    statuses: dict[str, StatusMeaning] = Field(
        default={},
        description="Your own flags beside a grade, each with one of normal, resit, retake, pass, "
        "fail, zero, condoned, exempt, excluded, no_credit, pending, withdrawn, no_result and "
        "void.",
    )
    categories: dict[str, Category] = Field(
        default={},
        description="Your own course categories: core, general, elective, free or unknown.",
    )
    student_statuses: dict[str, Literal["active", "left"]] = Field(
        default={}, description="Your own words for a student's status: active or left."
    )
    id_digits: dict[Literal["student_id", "course_id"], Annotated[int, Field(ge=1, le=40)]] = Field(
        default={}, description="The length to which numeric ids get their leading zeros back."
    )

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str) -> str:
        try:
            "a".encode(name or "ascii")
        except LookupError:
            raise ValueError("unknown; try utf-8, utf-16, gbk, big5 or cp1252") from None
        return name

    @field_validator("columns")
    @classmethod
    def _are_fields(cls, columns: dict[str, str]) -> dict[str, str]:
        fields = shipped("headers")["fields"]
        for header, field in columns.items():
            if field not in fields:
                raise ValueError(
                    f'"{field}" is no field. Write "HEADER" = "FIELD" for {header}, '
                    f"with one of {', '.join(fields)}"
                )
        return columns
