"""The serving process's background tasks. None may die unnoticed."""

import asyncio
from collections.abc import Coroutine, Sequence

INSIST_SECONDS = 3.0


class Tasks:
    def __init__(self) -> None:
        self.stop = asyncio.Event()
        self.failure: BaseException | None = None

    def start(self, work: Coroutine[object, object, None]) -> asyncio.Task[None]:
        """If the work fails, the whole process is asked to stop."""
        task = asyncio.create_task(work)
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            self.failure = self.failure or error
            self.stop.set()


async def dismiss(tasks: Sequence[asyncio.Task[None]]) -> None:
    """Cancels until they end: a clean-up that fails hides a cancellation from a retrying loop."""
    while running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=INSIST_SECONDS)
