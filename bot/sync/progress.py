"""How a long job says where it is."""

from collections.abc import Callable

Progress = Callable[[str, float], None]  # the stage, and the share done from 0 to 1


def silent(stage: str, done: float) -> None:
    """For a job that nobody watches."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """Lets a step report from 0 to 1 within its share of the whole."""
    return lambda stage, done: progress(stage, start + done * (end - start))
