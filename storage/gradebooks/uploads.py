"""Reading a teacher's file in a process of its own, under limits. Free of heavy imports."""

import asyncio
import os
import re
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from storage.gradebooks.changes import Change, Scores
from storage.gradebooks.versions import Section
from storage.importing.options import Importing
from storage.scratch import scratch_folder

MAX_MEGABYTES, MAX_UNPACKED_MEGABYTES, MAX_SCORES = 5, 100, 200_000
MAX_BYTES = MAX_MEGABYTES * 2**20
MAX_SECONDS, MAX_MEMORY_MEGABYTES = 30, 1500
READER = (sys.executable, "-P", "-m", "storage.gradebooks.upload_reader")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

Cause = Literal[
    "too_large", "too_much", "not_fetched", "unopenable", "no_ids", "no_items", "bad_score",
    "bad_date", "bad_cell", "twice", "rounded_ids", "no_class",
]  # fmt: skip


@dataclass(frozen=True)
class Job:
    """All that the reader is told. It has no store, and so knows of nobody else's students."""

    importing: Importing
    classes: list[tuple[str, str, dict[str, Section]]]  # term, course and roll
    accounts: list[tuple[str, str, str]]  # id, login and email
    file: Path = Path()


@dataclass(frozen=True)
class Unread:
    cause: Cause
    value: str = ""  # of the file's own
    row: int = 0


@dataclass(frozen=True)
class Reading:
    """The file as the gradebook of one class."""

    change: Change
    scores: list[Scores]
    unmatched: list[str]  # as the file names them


JOB, RESULT = TypeAdapter(Job), TypeAdapter[Unread | list[Reading]](Unread | list[Reading])


async def read_upload(name: str, content: bytes, job: Job) -> Unread | list[Reading]:
    """One reading for each class that it may be of."""
    if len(content) > MAX_BYTES:
        return Unread("too_large")
    with scratch_folder() as folder:
        (place := folder / "upload").mkdir()
        file = place / (re.sub(r"[^\w .()+-]", "_", name)[-60:].strip(". ") or "gradebook")
        await asyncio.to_thread(file.write_bytes, content)
        reader = await asyncio.create_subprocess_exec(
            *READER,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env=_without_secrets() | ONE_THREAD,
            start_new_session=True,
        )
        try:
            async with asyncio.timeout(MAX_SECONDS):
                said, _ = await reader.communicate(JOB.dump_json(replace(job, file=file)))
        except TimeoutError:
            return Unread("too_much")
        finally:
            if reader.returncode is None:
                _kill(reader)
            await reader.wait()
    return Unread("too_much") if reader.returncode else RESULT.validate_json(said)


def _without_secrets() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("COURSEWISE_")}


def _kill(reader: asyncio.subprocess.Process) -> None:
    """With the process that it may have started for a workbook."""
    with suppress(ProcessLookupError):
        if sys.platform == "win32":
            reader.kill()
        else:
            os.killpg(reader.pid, signal.SIGKILL)
