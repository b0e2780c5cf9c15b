"""A first look at exports: the settings that they need, and what only the operator can say."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from storage.importing.batch import Batch, assemble
from storage.importing.checks.scale import TELLING_FAILS, USUAL_FAILS, fails_by_mark
from storage.importing.cleaning import clean
from storage.importing.columns.guess import likeliest
from storage.importing.columns.mapping import Unsettled
from storage.importing.columns.wide import COURSE_HEADER
from storage.importing.formats.files import list_files
from storage.importing.formats.sheets import Sheet
from storage.importing.headers import Headers, bare
from storage.importing.options import Grading, Importing
from storage.importing.parts import Part
from storage.importing.read import parts_of, sheets_in
from storage.importing.values.results import Grader
from storage.importing.values.scale_guess import guess_scale
from storage.importing.values.term_spellings import spelling_of
from storage.importing.vocabulary import number

EXAMPLE_TERM = "2026-1"
ASKED_VALUES = 12
JOINED = ("course_id", "term")  # fields that may span columns
TRIES = 5  # at one question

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
    has_unread_files: bool = False

    @property
    def grading(self) -> Grading:
        return Grading.model_validate(self._section("grading"))

    @property
    def importing(self) -> Importing:
        # Stand-ins are like options of one sync, and no file's name is held against them.
        stand_ins = self.supposed.get("exports", {})
        lines = {k: v for k, v in self._section("exports").items() if k not in stand_ins}
        return Importing.model_validate(lines).model_copy(update=stand_ins)

    @property
    def is_course_open(self) -> bool:
        """Until that is settled, rows cannot be counted or compared."""
        return "course_id" in self.supposed.get("exports.columns", {}).values()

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
            answered |= self._insist(str(problem), "", partial(self._put, fault.table, fault.value))
        if answered:
            batch = self._checked(self._parts(files))
        for problem in (p for p in batch.problems if p.fault.table or not self.is_course_open):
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

    def _insist(self, question: str, proposal: str, take: Callable[[str], str]) -> bool:
        """Asks until there is no answer, or one in which `take` finds nothing wrong."""
        objection = ""
        for _ in range(TRIES):
            if not (answer := self.ask(f"{objection}{question}", proposal)):
                break
            if not (wrong := take(answer)):
                return True
            objection = f'"{answer}" cannot be used: {wrong}.\n'
        return False

    def _put(self, table: str, key: str, answer: str) -> str:
        """Keeps an answer if it makes a valid setting, or says what is wrong with it."""
        answer = answer.strip("\"'")
        if (key == "term" or table == "exports.terms") and not spelling_of(answer):
            return "that is no term; write one like 2026-1 or Fall 2026"
        lines = self.settled.setdefault(table, {})
        before, mark = dict(lines), number(answer)
        lines[key] = mark if table.startswith("grading") and mark is not None else answer
        try:
            _ = self.grading, self.importing
        except ValidationError as error:
            self.settled[table] = before
            return "; ".join(e["msg"].removeprefix("Value error, ") for e in error.errors())
        return ""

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
                    gap = (unsettled.sheet.grid.source, unsettled.field + unsettled.header)
                    if not unsettled.field or gap in tried:
                        self.questions.append(Question(str(unsettled)))
                        self.has_unread_files = True
                        break
                    tried.add(gap)
                    self._settle_field(unsettled)
        return parts

    def _settle_field(self, unsettled: Unsettled) -> None:
        wanted, sheet = unsettled.field, unsettled.sheet
        header = unsettled.header or (
            "" if unsettled.kind == "wide" else likeliest(sheet, wanted, Headers(self.importing))
        )
        own = "" if unsettled.header else {"term": "term", "course_id": "course"}.get(wanted, "")
        prompt = f"{unsettled}\nWhich column holds {wanted}"
        prompt += " (or which columns, with commas between)" if wanted in JOINED else ""
        prompt += {"term": ", or which term is it?", "course": '? For one course, type "=ID".'}.get(
            own, '? If none does, type "ignore".' if unsettled.header else "?"
        )

        def take(answer: str) -> str:
            if answer == "ignore" and unsettled.header:
                return self._put("exports.columns", _columns(sheet, header, wanted)[-1], answer)
            if names := _columns(sheet, answer, wanted):
                return "".join(self._put("exports.columns", name, wanted) for name in names)
            is_course = answer.startswith("=") or COURSE_HEADER.fullmatch(answer)
            if (own == "course" and is_course) or own == "term":
                return self._put("exports", own, answer.removeprefix("="))
            return "the file has no such column"

        if self._insist(prompt, header, take):
            return
        if header or own != "term":
            names = _columns(sheet, header, wanted) or ["HEADER"]
            questions = [Question(str(unsettled), "exports.columns", n, wanted) for n in names]
        else:
            questions = [Question(str(unsettled), "exports", own, EXAMPLE_TERM)]
        self.questions += questions
        if own == "course" and not header:
            questions = [*questions, Question("", "exports", own, "ID")]
        for question in questions:
            self.supposed.setdefault(question.table, {})[question.key] = question.example

    def _settle_scale(self, parts: Sequence[Part]) -> None:
        grades: Counter[str] = Counter()
        for part in parts:
            if "grade" in part.frame:
                counts = part.frame["grade"].value_counts()
                grades.update({text: n for text, n in counts.items() if text and n})
        guess = guess_scale(grades, " ".join(name for part in parts for name in part.mapping))
        self.settled.setdefault("grading", {}).update(guess.settings)
        if not guess.doubt:
            return
        is_percent = guess.settings.get("scale") == "percent"
        fails, marks = fails_by_mark(parts, self.grading, self.importing) if is_percent else (0, 0)
        # Written into the config, a doubtful 60 would count as the operator's word.
        is_unlikely = fails > USUAL_FAILS * marks and marks >= TELLING_FAILS
        doubt = guess.doubt + f", which fails {fails:,} of {marks:,} marks" * is_unlikely
        key, ask = ("scale", "Which scale is it?")
        if is_percent or "pass" in guess.settings:
            key, ask = ("pass", "Which mark passes?")
        proposal = "" if is_unlikely else str(guess.settings.get(key, 60 if is_percent else ""))
        if self._insist(f"{doubt}. {ask}", proposal, partial(self._put, "grading", key)):
            return
        if is_unlikely:
            del self.settled["grading"]["scale"]
            self.questions.append(Question(f"{doubt}. {ask}", "grading", "pass", 60))
        else:
            self.questions.append(Question(f"{doubt}. Check [grading]."))

    def _checked(self, parts: Sequence[Part]) -> Batch:
        grader = Grader(self.grading, self.importing)
        for part in parts:
            clean(part, self.importing, grader)
        return assemble(parts, grader, self.importing, [])


def _columns(sheet: Sheet, answer: str, wanted: str) -> list[str]:
    """The headers that an answer names, if it names nothing else."""
    if answer in sheet.names:
        return [answer] if answer else []
    names = {bare(name): name for name in sheet.names if name}
    readings = [[answer], re.split("[,，、;+]| and ", answer), answer.split()]
    for pieces in readings if wanted in JOINED else readings[:1]:
        if pieces and all(bare(piece) in names for piece in pieces):
            return [names[bare(piece)] for piece in pieces]
    return []
