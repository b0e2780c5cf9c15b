"""What `init` says and writes about a university's first exports."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.cli.init.first_requirements import draft
from bot.settings.config import Settings
from bot.sync.findings.inferred import BASES, inferred_core
from bot.sync.layers import DEGREE_RULES
from storage.importing.batch import Batch
from storage.importing.survey import Ask, Survey, Tables
from storage.long_lists import first_lines
from storage.records import loading
from storage.sync.applying import apply
from storage.sync.trial import scratch_store

WIDTH = 100
LISTED_QUESTIONS = 20
LISTED_TERMS = 8
SECTIONS = ("grading", "exports", "curriculum", "sources")
FIELDS = (
    "student_id, name, program, cohort, class, advisor_id, term, year, course_id, course_title, "
    "credits, category, grade, status, attempt, section, teacher_id and more"
)
INTRODUCTIONS = {
    "grading": "A preset `scale`, or `min`, `max` and `pass`. Changing these needs no new export.",
    "grading.words": "Your own grade words: a mark, or pass, fail, withdrawn, no_result or void.",
    "exports": "How files are read.",
    "exports.columns": 'Headers and the fields that they hold, or "ignore". Those that were '
    "recognised need no line; to correct one, remove its #.",
    "curriculum.core": "The core courses that ranks rest on. To correct a list, remove its #.",
    "sources": "Files, drop folders or https:// addresses that `run` keeps in step with.",
}
CHOICES = {
    "grading": ['retake = "best"  # the attempt that counts: best, latest, first or all'],
    "sources": ['paths = ["exports"]', "full = false", "every_minutes = 15"],
}


@dataclass(frozen=True)
class Proposal:
    config: str
    findings: tuple[str, ...]
    questions: tuple[str, ...]
    requirements: Sequence[Sequence[str]] = ()  # a draft, where the files hold none


async def propose(paths: Sequence[Path], settings: Settings, ask: Ask) -> Proposal:
    survey = Survey(_tables_of(settings), ask)
    batch = survey.look_at(paths)
    found = await _as_records(batch, survey)
    chosen = settings.model_copy(update={"grading": survey.grading, "exports": survey.importing})
    cores = {} if found.attempts.empty or survey.is_course_open else inferred_core(found, chosen)
    questions = first_lines([*dict.fromkeys(q.text for q in survey.questions)], LISTED_QUESTIONS)
    is_unruled = not survey.is_course_open and batch.tables.keys().isdisjoint(DEGREE_RULES)
    return Proposal(
        _config(survey, batch, cores),
        (
            *_accounts(batch, survey),
            *_scale(found, survey),
            *_term_order(found),
            *_prospects(found, batch, survey),
        ),
        tuple(questions),
        draft(found, chosen) if is_unruled else (),
    )


def _tables_of(settings: Settings) -> Tables:
    tables: Tables = {}
    for name, section in (("grading", settings.grading), ("exports", settings.exports)):
        for key, value in section.model_dump(by_alias=True, exclude_unset=True).items():
            if isinstance(value, dict):
                tables[f"{name}.{key}"] = value
            else:
                tables.setdefault(name, {})[key] = value
    return tables


async def _as_records(batch: Batch, survey: Survey) -> loading.Records:
    """Through a scratch store, so that the findings are those of a real sync."""
    async with scratch_store() as store:
        await apply(store, batch, survey.grading, survey.importing)
        return await loading.load(store, survey.grading, survey.importing)


def _accounts(batch: Batch, survey: Survey) -> Iterator[str]:
    if survey.is_course_open:
        return
    for part in batch.parts:
        yield from part.lines()
    yield from batch.notes


def _scale(found: loading.Records, survey: Survey) -> Iterator[str]:
    scale, letters = found.scale, survey.grading.letters
    marked = found.attempts["outcome"][found.attempts["grade"].notna()]
    passing = f"{scale.pass_mark:g}"
    passing = f"{letters[scale.pass_mark]} ({passing})" if scale.pass_mark in letters else passing
    name = f"{survey.grading.scale}, " if "scale" in survey.grading.model_fields_set else ""
    name = "not set, so " if survey.grading.is_assumed else name
    best = ", where low is good" if scale.low_is_good else ""
    fails = (
        f" Of {len(marked):,} marks, {(marked == 'failed').sum():,} fail." if len(marked) else ""
    )
    yield f"Scale: {name}{scale.min:g} to {scale.max:g}{best}. Pass mark: {passing}.{fails}"


def _prospects(found: loading.Records, batch: Batch, survey: Survey) -> Iterator[str]:
    """Nobody can be served from files that `sync` would refuse."""
    faulty = 0 if survey.is_course_open else sum(len(part.faulty) for part in batch.parts)
    if faulty:
        total = faulty + sum(len(part.frame) for part in batch.parts)
        yield f"`sync` would refuse these files: {faulty:,} of {total:,} rows are in doubt."
    elif survey.has_unread_files or any(question.table for question in survey.questions):
        guessed = " The figures above rest on guessed answers." if survey.supposed else ""
        yield f"`sync` needs the points below settled first.{guessed}"
    else:
        yield from _roles(found)


def _term_order(found: loading.Records) -> Iterator[str]:
    """Only the operator can tell whether autumn comes before spring."""
    used = set(found.attempts["term"])
    labels = [term.label for term in found.terms if term.label in used]
    if len(labels) > 1:
        shown = ["…", *labels[-LISTED_TERMS:]] if len(labels) > LISTED_TERMS else labels
        yield f"Terms, oldest first: {', '.join(shown)}."


def _roles(found: loading.Records) -> Iterator[str]:
    attempts, staff = found.attempts, found.staff
    has_results = attempts["grade"].notna().any()
    has_enrolments = (attempts["outcome"] == "pending").any()
    has_teachers = (
        (attempts["teacher_id"] != "").any()
        or (found.offerings["teacher_id"] != "").any()
        or (staff["role"] == "teacher").any()
    )
    has_advisors = (found.students["advisor_id"] != "").any() or (staff["role"] == "advisor").any()
    grades = (has_results, "a grades file (student_id, term, course_id, grade)")
    needs = {
        "Students": [grades],
        "Teachers": [
            grades,
            (has_enrolments, "this term's roster (student_id, term, course_id)"),
            (has_teachers, "an offerings file (term, course_id, teacher_id)"),
        ],
        "Advisors": [grades, (has_advisors, "a students file with advisor_id")],
    }
    for role, wanted in needs.items():
        missing = [what for is_there, what in wanted if not is_there]
        yield f"{role} need {' and '.join(missing)}." if missing else f"{role} can be served."


def _config(survey: Survey, batch: Batch, cores: dict[str, tuple[str, tuple[str, ...]]]) -> str:
    lines: dict[str, list[str]] = {table: [] for table in INTRODUCTIONS}
    for table, settled in survey.settled.items():
        lines.setdefault(table, []).extend(_line(key, value) for key, value in settled.items())
    shown = {(table, key) for table, settled in survey.settled.items() for key in settled}
    told: set[str] = set()
    for question in survey.questions:
        if question.table and (question.table, question.key) not in shown:
            shown.add((question.table, question.key))
            comment = [] if question.text in told else _comment(f"TO DECIDE: {question.text}")
            told.add(question.text)
            line = f"# {_line(question.key, question.example)}"
            lines.setdefault(question.table, []).extend([*comment, line])
        elif not question.table and "[grading]" in question.text:
            lines["grading"][:0] = _comment(f"TO CHECK: {question.text}")
    mapping = {header: field for part in batch.parts for header, field in part.mapping.items()}
    lines["exports.columns"] += [
        f"# {_line(header, field)}"
        for header, field in mapping.items()
        if ("exports.columns", header) not in shown
    ]
    spare = dict.fromkeys(name for part in batch.parts for name in part.unread)
    if unread := [n for n in spare if ("exports.columns", n) not in shown and n not in mapping]:
        lines["exports.columns"] += _comment(f"Not read. To read one, give its field: {FIELDS}.")
        lines["exports.columns"] += [f"# {_line(header, 'ignore')}" for header in unread]
    for program, (basis, core) in cores.items():
        lines["curriculum.core"] += _comment(f"{program or 'All students'}: {BASES[basis]}.")
        lines["curriculum.core"] += [f"# {_line(program, core)}"]
    for table, choices in CHOICES.items():
        lines[table] += [f"# {c}" for c in choices if (table, c.split()[0]) not in shown]
    blocks = ["# Written by `coursewise init`. config.toml.example lists every setting."]
    for table in sorted(lines, key=lambda name: SECTIONS.index(name.split(".")[0])):
        if lines[table]:
            blocks.append(
                "\n".join([f"[{table}]", *_comment(INTRODUCTIONS.get(table, "")), *lines[table]])
            )
    return "\n\n".join(blocks) + "\n"


def _comment(text: str) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return [f"# {line}" for line in textwrap.wrap(printable, WIDTH - 2)]


def _line(key: str, value: object) -> str:
    """JSON's strings, numbers and lists are TOML's too."""
    name = key if key.isascii() and key.isidentifier() else json.dumps(key, ensure_ascii=False)
    return f"{name} = {json.dumps(value, ensure_ascii=False)}"
