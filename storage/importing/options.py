"""The settings that say how to read a registrar's exports. Free of heavy imports."""

from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from storage.importing.vocabulary import fold, shipped

GradeMeaning = Literal[
    "pass", "fail", "zero", "condoned", "withdrawn", "no_result", "awaited", "void"
]
StatusMeaning = Literal[
    "normal", "resit", "retake", "pass", "fail", "zero", "condoned", "exempt", "excluded",
    "no_credit", "enrolled", "pending", "withdrawn", "no_result", "void",
]  # fmt: skip
Category = Literal["core", "general", "elective", "free", "unknown"]
# People leave the quotes off `term = 20241`.
Text = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]


def kind_names() -> list[str]:
    """By their files, since importing the kinds would load pandas into every command."""
    files = Path(__file__).with_name("file_kinds").glob("[a-z]*.py")
    return sorted({file.stem for file in files} - {"kind", "by_term"})


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, populate_by_name=True, allow_inf_nan=False
    )


class Grading(Options):
    scale: str = "percent"
    min: float | None = None
    max: float | None = None
    pass_mark: float | None = Field(default=None, alias="pass")
    program_pass: dict[str, float] = {}
    low_is_good: bool | None = None
    retake: Literal["best", "latest", "first", "all"] = "best"
    words: dict[str, float | GradeMeaning] = {}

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
        for program, own in self.program_pass.items():
            if not low <= own <= high:
                raise ValueError(f"the pass mark of {program} must lie from {low:g} to {high:g}")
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

    def lines_for(self, program: str) -> list[str]:
        """The keys of `program_pass` that fit a programme, the one that holds first."""
        fitting = (key for key in self.program_pass if fnmatchcase(program, key))
        return [program] * (program in self.program_pass) + [*fitting]

    @property
    def word_marks(self) -> dict[str, float]:
        """The mark that each letter or word stands for, with the operator's own."""
        preset = shipped("scales")[self.scale]
        # The default preset's words are per cent, and say nothing about another range.
        rescaled = self.scale == "percent" and self.bounds[1] != preset["max"]
        words = ({} if rescaled else preset.get("words", {})) | self.words
        return {word: float(mark) for word, mark in words.items() if not isinstance(mark, str)}

    @property
    def letters(self) -> dict[float, str]:
        """The plainest letter for each mark; none unless the preset is lettered and kept whole."""
        preset = shipped("scales")[self.scale]
        if not preset.get("lettered") or self.bounds[:2] != (preset["min"], preset["max"]):
            return {}
        words = sorted(preset["words"].items(), key=lambda pair: (pair[0] == "F", -len(pair[0])))
        return {float(mark): word for word, mark in words if not isinstance(mark, str)}

    @property
    def is_assumed(self) -> bool:
        """The operator has said nothing about the scale."""
        return not self.model_fields_set - {"retake", "words", "program_pass"}


class Importing(Options):
    encoding: str = ""
    term: Text = ""
    course: Text = ""
    student: Text = ""
    duplicates: Literal["refuse", "resits", "last"] = "refuse"
    ignore_courses: tuple[Text, ...] = ()
    keep_columns: tuple[Text, ...] = ()
    term_months: tuple[Annotated[int, Field(ge=1, le=12)], ...] = ()
    date_order: Literal["", "day_first", "month_first"] = ""
    semesters_a_year: int = Field(default=0, ge=0, le=4)
    marks_in_remarks: Literal["refuse", "resits", "ignore"] = "refuse"
    southern_seasons: bool = False
    max_file_mb: int = Field(default=2000, gt=0)
    max_unpacked_mb: int = Field(default=4000, gt=0)
    max_rows: int = Field(default=20_000_000, gt=0)
    columns: dict[str, str] = {}
    kinds: dict[str, str] = {}
    terms: dict[str, Text] = {}
    statuses: dict[str, StatusMeaning] = {}
    categories: dict[str, Category] = {}
    student_statuses: dict[str, Literal["active", "left"]] = {}
    id_digits: dict[Literal["student_id", "course_id"], Annotated[int, Field(ge=1, le=40)]] = {}

    def keeps(self, header: str) -> bool:
        return fold(header) in map(fold, self.keep_columns)

    _configured_term: str = ""

    def model_post_init(self, context: object, /) -> None:
        self._configured_term = self.term

    @property
    def term_is_standing(self) -> bool:
        """The term comes from the config, and was not given for this sync alone."""
        return self.term == self._configured_term

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str) -> str:
        try:
            "a".encode(name or "ascii")
        except LookupError:
            raise ValueError("unknown; try utf-8, utf-16, gbk, cp950 or cp1252") from None
        return name

    @field_validator("kinds")
    @classmethod
    def _are_kinds(cls, kinds: dict[str, str]) -> dict[str, str]:
        for pattern, kind in kinds.items():
            if kind not in (names := [*kind_names(), "ignore"]):
                raise ValueError(f'"{kind}" is no kind. For {pattern}, choose {", ".join(names)}')
        return kinds

    @field_validator("columns")
    @classmethod
    def _are_fields(cls, columns: dict[str, str]) -> dict[str, str]:
        headers = shipped("headers")
        fields = dict.fromkeys(chain(headers["fields"], *headers["own_fields"].values()))
        for header, field in columns.items():
            if field not in fields:
                raise ValueError(
                    f'"{field}" is no field. Write "HEADER" = "FIELD" for {header}, '
                    f"with one of {', '.join(fields)}"
                )
        return columns
