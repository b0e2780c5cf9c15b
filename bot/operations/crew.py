"""The serving process's background tasks. None may die unnoticed."""

import asyncio
from collections.abc import Coroutine, Sequence


class Crew:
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
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
