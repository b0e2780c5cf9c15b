"""What a grade and its flags, as the registrar wrote them, come to on the configured scale."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from storage.importing.options import Grading, Importing
from storage.importing.vocabulary import fold, meanings, number, shipped

# A stored status joins the cells of all flag columns. Remarks are free text and carry a prefix.
FLAG_SEPARATOR = "|"
REMARK = "note:"
HIGHEST_GRADE_POINT = 7

_FLAGGED_MARK = re.compile(r"(.+)\((.+)\)")
_LETTER = re.compile(r"[a-f][+-]?")
_BETWEEN_FLAGS = re.compile(r"[,;、/()]")


@dataclass(frozen=True)
class GradeScale:
    min: float
    max: float
    pass_mark: float
    low_is_good: bool

    @property
    def worst(self) -> float:
        return self.max if self.low_is_good else self.min

    @property
    def is_grade_points(self) -> bool:
        return self.worst == 0 and self.max <= HIGHEST_GRADE_POINT

    def passes(self, mark: float) -> bool:
        return mark <= self.pass_mark if self.low_is_good else mark >= self.pass_mark


@dataclass(frozen=True)
class Fault:
    cause: str
    value: str
    remedy: str
    table: str = ""  # the config table in which a line for `value` settles it


@dataclass(frozen=True)
class Result:
    outcome: str  # passed, failed, withdrawn, pending, awaited, no_result or void
    mark: float = math.nan
    earns_credit: bool = False
    averaged: bool = True
    sitting: str = ""  # resit or retake
    fault: Fault | None = None

    @property
    def is_open(self) -> bool:
        """It stands where a result is yet to come."""
        return self.outcome in ("pending", "awaited")


def setting(table: str, key: str, value: str) -> str:
    """A config line to quote in a remedy."""
    return f"`{json.dumps(key, ensure_ascii=False)} = {value}` under [{table}]"


class Grader:
    def __init__(self, grading: Grading, importing: Importing) -> None:
        preset = shipped("scales")[grading.scale]
        low_is_good = grading.low_is_good
        if low_is_good is None:
            low_is_good = preset.get("low_is_good", False)
        self.scale = GradeScale(*grading.bounds, low_is_good)
        self._own_scales = [replace(self.scale, pass_mark=m) for m in grading.program_pass.values()]
        self._words: dict[str, float | str] = {**meanings(shipped("grades"))}
        if self.scale.is_grade_points:
            self._words["f"] = "zero"
        self._words |= {fold(word): mark for word, mark in grading.word_marks.items()}
        self._words |= {fold(word): meaning for word, meaning in grading.words.items()}
        self._numbers = {
            number(word): meaning
            for word, meaning in grading.words.items()
            if number(word) is not None
        }
        self._flags = meanings(shipped("grades")) | meanings(
            shipped("statuses"), importing.statuses
        )

    def read(self, grade: str, status: str = "") -> Result:
        word = fold(grade).removesuffix("/") or fold(grade)  # 缓考/ still awaits its second half
        if word not in self._words and (flagged := _FLAGGED_MARK.fullmatch(word)):
            # B+ (87) is one grade said twice, but 55 (62) may be a resit.
            pair = sorted(flagged.groups())
            is_restated = number(pair[0]) is not None and _LETTER.fullmatch(pair[1])
            word = flagged[1]
            status += "" if is_restated else FLAG_SEPARATOR + flagged[2]
        flags = dict(self._read_flags(status))
        if unknown := flags.get("unknown"):
            line = setting("exports.statuses", unknown, '"MEANING"')
            remedy = (
                f"Add {line}, with what it means: fail, pass, zero (a fail averaged as the worst "
                "mark), withdrawn, no_result, void, resit, or normal if the mark alone decides"
            )
            return Result(
                "no_result", fault=Fault("an unknown status", unknown, remedy, "exports.statuses")
            )
        # Where 0 is no everyday grade, it is how some systems write an enrolment's blank.
        is_placeholder = number(word) == 0 and not self.scale.is_grade_points
        if is_placeholder and "enrolled" in flags and "fail" not in flags:
            word = ""
        sitting = next((flag for flag in ("retake", "resit") if flag in flags), "")
        return replace(self._flagged(self._graded(word, grade), flags), sitting=sitting)

    @property
    def has_letters(self) -> bool:
        """The scale gives marks to letters."""
        return any(
            _LETTER.fullmatch(word) and isinstance(mark, float) and self.scale.passes(mark)
            for word, mark in self._words.items()
        )

    def earns_credit_everywhere(self, grade: str) -> bool:
        """Also in the programme with the strictest pass mark."""
        result = self.read(grade)
        passes = (scale.passes(result.mark) for scale in self._own_scales)
        return result.earns_credit and (math.isnan(result.mark) or all(passes))

    def is_grade(self, text: str) -> bool:
        """On any scale."""
        presets = shipped("scales").values()
        return (
            number(text) is not None
            or not self.read(text).fault
            or any(text.upper() in preset.get("words", ()) for preset in presets)
        )

    def overrides(self, flag: str) -> bool:
        """Whether the flag says that there is no mark."""
        return self._flags.get(fold(flag)) in ("withdrawn", "no_result", "void")

    def denies(self, flag: str) -> bool:
        """Whether the flag says that a good mark is no pass."""
        return self._flags.get(fold(flag)) in ("fail", "zero", "withdrawn", "void")

    def _read_flags(self, status: str) -> Iterator[tuple[str, str]]:
        for cell in filter(None, status.split(FLAG_SEPARATOR)):
            is_remark = cell.startswith(REMARK)
            whole = fold(cell.removeprefix(REMARK))
            words = [whole] if whole in self._flags else _BETWEEN_FLAGS.split(whole)
            for word in filter(None, words):
                if word in self._flags and not (is_remark and word.isascii() and len(word) == 1):
                    yield self._flags[word], cell
                elif not is_remark:
                    yield "unknown", cell

    def _graded(self, word: str, written: str) -> Result:
        if not word:
            return Result("pending")
        meaning = self._words.get(word)
        if meaning is None:
            word = word.removesuffix(f"/{self.scale.max:g}")
            mark = number(word.rstrip("%分") if self.scale.max == 100 else word.rstrip("分"))
            meaning = self._numbers.get(mark, mark)
        if isinstance(meaning, str):
            return self._without_mark(meaning)
        if meaning is None:
            line = setting("grading.words", written, "MARK")
            remedy = (
                f'Set `scale` under [grading], or add {line} (a number, or "pass", "fail", '
                '"withdrawn", "no_result" or "void")'
            )
            return Result(
                "no_result", fault=Fault("an unknown grade", written, remedy, "grading.words")
            )
        if not self.scale.min <= meaning <= self.scale.max:
            cause = f"a mark off the scale of {self.scale.min:g} to {self.scale.max:g}"
            line = setting("grading.words", written, '"no_result"')
            remedy = (
                "Correct it, or set `min`, `max` and `pass` under [grading]; only if it is a code "
                f"for a missing mark, add {line}"
            )
            return Result("no_result", fault=Fault(cause, written, remedy, "grading.words"))
        passed = self.scale.passes(meaning)
        return Result("passed" if passed else "failed", meaning, passed)

    def _without_mark(self, meaning: str) -> Result:
        return {
            "pass": Result("passed", earns_credit=True),
            "fail": Result("failed"),
            "zero": Result("failed", self.scale.worst),
            "condoned": Result("failed", earns_credit=True),
        }.get(meaning, Result(meaning))

    def _flagged(self, result: Result, flags: dict[str, str]) -> Result:
        for overriding in ("void", "withdrawn", "zero", "no_result", "pending", "awaited"):
            if overriding in flags:
                result = self._without_mark(overriding)
                break
        else:
            result = self._judged(result, flags)
        if "excluded" in flags:
            return replace(result, averaged=False, earns_credit=False)
        return replace(result, earns_credit=False) if "no_credit" in flags else result

    def _judged(self, result: Result, flags: dict[str, str]) -> Result:
        """The registrar's verdict beside a mark."""
        # Some systems write 0 for "no mark" on a scale that has no 0.
        unmarked = result.is_open or (result.fault and number(result.fault.value) == 0)
        if "exempt" in flags:
            return self._without_mark("pass")
        for verdict in ("condoned", "fail", "pass"):
            if verdict in flags and unmarked:
                return self._without_mark(verdict)
        if result.outcome == "failed" and flags.keys() & {"condoned", "pass"}:
            outcome = "failed" if "condoned" in flags else "passed"
            return replace(result, outcome=outcome, earns_credit=True)
        if result.outcome == "passed" and "fail" in flags:
            return replace(result, outcome="failed", earns_credit=False)
        return result
