"""Working folders for copies of the records. What a killed process left, the next one clears."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

PREFIX = "coursewise-unfinished-"
IN_USE = "in-use.lock"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Readable by its owner only. By default it lies among the system's temporary files."""
    sweep(parent)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
    try:
        with filelock.FileLock(folder / IN_USE):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def sweep(parent: Path | None = None) -> None:
    for folder in Path(parent or tempfile.gettempdir()).glob(f"{PREFIX}*"):
        # One that is in use, or another user's, stays. An empty one may be about to be locked.
        with suppress(OSError):
            if not folder.is_symlink() and any(file.name != IN_USE for file in folder.iterdir()):
                filelock.FileLock(folder / IN_USE, blocking=False).acquire().lock.release()
                shutil.rmtree(folder)
