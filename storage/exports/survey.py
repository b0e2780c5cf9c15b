"""A first look at exports: the settings that they need, and what only the operator can say."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from storage.exports import cells
from storage.exports.batch import Batch, assemble
from storage.exports.checks import clean
from storage.exports.columns import Unsettled
from storage.exports.files import list_files
from storage.exports.headers import Headers
from storage.exports.options import Grading, Importing
from storage.exports.parts import Part
from storage.exports.read import parts_of, sheets_in
from storage.exports.results import Grader
from storage.exports.scale_guess import guess_scale
from storage.exports.sheets import Sheet
from storage.exports.term_spellings import spelling_of
from storage.exports.vocabulary import number

EXAMPLE_TERM = "2026-1"
ASKED_VALUES = 12

Tables = dict[str, dict[str, Any]]  # config lines, by table name


@dataclass(frozen=True)
class Question:
    text: str
    table: str = ""
    key: str = ""
    example: object = ""


# Shows a question and a proposal, and returns the answer: "" if there is none.
Ask = Callable[[str, str], str]


@dataclass
class Survey:
    settled: Tables
    ask: Ask
    questions: list[Question] = field(default_factory=list)
    # Stand-ins for missing answers, so that the rest of a file can be looked at.
    supposed: Tables = field(default_factory=dict)

    @property
    def grading(self) -> Grading:
        return Grading.model_validate(self._section("grading"))

    @property
    def importing(self) -> Importing:
        return Importing.model_validate(self._section("exports"))

    def look_at(self, paths: Sequence[Path]) -> Batch:
        files = [
            list(sheets_in(file, self.importing)) for file in list_files(paths, self.importing)
        ]
        parts = self._parts(files)
        if self.grading.is_assumed:
            self._settle_scale(parts)
        batch = self._checked(parts)
        answered = False
        for problem in [p for p in batch.problems if p.fault.table][:ASKED_VALUES]:
            fault = problem.fault
            answered |= self._put(fault.table, fault.value, self.ask(str(problem), ""))
        if answered:
            batch = self._checked(self._parts(files))
        for problem in batch.problems:
            fault = problem.fault
            self.questions.append(Question(str(problem), fault.table, fault.value, "?"))
        return batch

    def _section(self, name: str) -> dict[str, Any]:
        section: dict[str, Any] = {}
        for tables in (self.supposed, self.settled):
            for table, lines in tables.items():
                head, _, inner = table.partition(".")
                if head == name:
                    (section.setdefault(inner, {}) if inner else section).update(lines)
        return section

    def _put(self, table: str, key: str, answer: str) -> bool:
        """Keeps an answer only if it makes a valid setting."""
        if not answer:
            return False
        lines = self.settled.setdefault(table, {})
        before, mark = dict(lines), number(answer)
        lines[key] = mark if table.startswith("grading") and mark is not None else answer
        try:
            _ = self.grading, self.importing
        except ValidationError:
            self.settled[table] = before
            return False
        return True

    def _parts(self, files: Sequence[Sequence[Sheet]]) -> list[Part]:
        parts = []
        for sheets in files:
            tried: set[tuple[str, str]] = set()
            while True:
                try:
                    parts += parts_of(
                        sheets, self.importing, Grader(self.grading, self.importing), []
                    )
                    break
                except Unsettled as unsettled:
                    gap = (unsettled.sheet.grid.source, unsettled.field)
                    if not unsettled.field or gap in tried:
                        self.questions.append(Question(str(unsettled)))
                        break
                    tried.add(gap)
                    self._settle_field(unsettled)
        return parts

    def _settle_field(self, unsettled: Unsettled) -> None:
        wanted, sheet = unsettled.field, unsettled.sheet
        header = unsettled.header or (
            "" if unsettled.kind == "wide" else _likeliest(sheet, wanted, Headers(self.importing))
        )
        own = {"term": "term", "course_id": "course"}.get(wanted, "")
        prompt = f"{unsettled}\nWhich column holds {wanted}" + (
            f", or which {own} is it?" if own else "?"
        )
        answer = self.ask(prompt, header)
        if answer in sheet.names and self._put("exports.columns", answer, wanted):
            return
        if own and self._put("exports", own, answer):
            return
        if header or not own:
            question = Question(str(unsettled), "exports.columns", header or "HEADER", wanted)
        else:
            question = Question(
                str(unsettled), "exports", own, EXAMPLE_TERM if own == "term" else "ID"
            )
        self.questions.append(question)
        self.supposed.setdefault(question.table, {})[question.key] = question.example

    def _settle_scale(self, parts: Sequence[Part]) -> None:
        grades: Counter[str] = Counter()
        for part in parts:
            if "grade" in part.frame:
                counts = part.frame["grade"].value_counts()
                grades.update({text: n for text, n in counts.items() if text and n})
        guess = guess_scale(grades, " ".join(name for part in parts for name in part.mapping))
        self.settled.setdefault("grading", {}).update(guess.settings)
        if guess.doubt:
            is_numeric = "pass" in guess.settings or guess.settings.get("scale") == "percent"
            key, ask = (
                ("pass", "Which mark passes?") if is_numeric else ("scale", "Which scale is it?")
            )
            proposal = str(guess.settings.get(key, 60 if is_numeric else ""))
            if not self._put("grading", key, self.ask(f"{guess.doubt}. {ask}", proposal)):
                self.questions.append(Question(f"{guess.doubt}. Check [grading]."))

    def _checked(self, parts: Sequence[Part]) -> Batch:
        grader = Grader(self.grading, self.importing)
        for part in parts:
            clean(part, self.importing, grader)
        return assemble(parts, grader, self.importing, [])


def _likeliest(sheet: Sheet, wanted: str, headers: Headers) -> str:
    """The unknown column whose values best suit the field."""
    merits = {}
    for place, name in enumerate(sheet.names):
        values = cells.distinct(sheet.body[place])
        if not name or headers.field(name) or not values:
            continue
        terms = sum(bool(spelling_of(value)) for value in values[:200]) / len(values[:200])
        marks = sum((number(value) or 1000) <= 100 for value in values[:200]) / len(values[:200])
        if wanted != "term" and terms > 0.8 and len(values) < 100 and not values[0].isdecimal():
            continue
        if wanted == "term":
            merits[name] = terms - 0.8
        elif wanted == "grade":
            merits[name] = marks * len(values)
        elif cells.filled(sheet.body[place]).all() and marks < 0.9:
            merits[name] = len(values)
    return max((name for name in merits if merits[name] > 0), key=merits.__getitem__, default="")
