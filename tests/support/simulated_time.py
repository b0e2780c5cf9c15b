"""An event loop on which waiting takes no real time."""

import asyncio
import functools
import selectors


class _Skipping(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "Every task waits, and none for a time."
        self.now += timeout
        return super().select(0)


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._skipping = _Skipping()
        super().__init__(self._skipping)

    def time(self):
        return self._skipping.now


def in_simulated_time(test):
    """The loop's clock starts at 0, and jumps to the next timer whenever nothing else is ready."""

    @functools.wraps(test)
    def run(**arguments):
        with asyncio.Runner(loop_factory=_Loop) as runner:
            runner.run(test(**arguments))

    return run
