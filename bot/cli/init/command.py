"""`init`."""

import asyncio
import json
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.context import messages, settings_of
from storage.importing.writing import write_csv

commands = typer.Typer()

DRAFT = "requirements-draft.csv"
CRISIS_QUESTION = "Whom can a student in crisis reach, day and night? Give a name and a number."


@commands.command()
def init(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(help="Exports, or folders of them.")],
) -> None:
    """Read exports and write a commented config for them."""
    from bot.cli.init.first_config import propose

    settings = settings_of(context)
    ask = _ask if sys.stdin.isatty() and messages.is_terminal else lambda question, proposal: ""
    proposal = asyncio.run(propose(files, settings, ask))
    config = proposal.config + _support(settings.support.crisis or ask(CRISIS_QUESTION, ""))
    messages.print("\n".join(proposal.findings))
    if proposal.questions:
        messages.print("\nWhat the files do not settle:")
        messages.print("\n".join(f"- {question}" for question in proposal.questions))
    _write_draft(settings.file.with_name(DRAFT), proposal.requirements)
    if settings.file.exists() and settings.file.stat().st_size:
        messages.print(f"\n{settings.file} was left as it is. These settings suit the files:\n")
        sys.stdout.write(config)
        return
    settings.file.parent.mkdir(parents=True, exist_ok=True)
    settings.file.write_text(config, encoding="utf-8")
    step = "Settle the points above in it, then" if proposal.questions else "Next,"
    messages.print(
        f"\nWrote {settings.file}. {step} run: coursewise sync {shlex.join(map(str, files))}"
    )


def _write_draft(file: Path, rows: Sequence[Sequence[str]]) -> None:
    from bot.cli.init.first_requirements import COLUMNS

    if not rows or file.exists():
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", encoding="utf-8-sig", newline="") as target:
        write_csv(target, COLUMNS, rows)
    messages.print(
        f"\nDrafted degree requirements in {file}, from the catalogue and past graduates. Correct "
        "them, then sync that file. Until then, audits say that their rules are inferred."
    )


def _support(contact: str) -> str:
    if contact:
        return f"\n[support]\ncrisis = {json.dumps(contact, ensure_ascii=False)}\n"
    messages.print(f"{CRISIS_QUESTION} Set it as `crisis` under [support].\n")
    example = 'crisis = "Counselling: 555 0100, day and night"'
    return f"\n[support]\n# {CRISIS_QUESTION}\n# {example}\n"


def _ask(question: str, proposal: str) -> str:
    messages.print(f"\n{question}")
    answer: str = typer.prompt("Answer", default=proposal, show_default=bool(proposal), err=True)
    return answer.strip()
