"""Load on a bot through the loopback Bot API server, and the cost of a process."""

import asyncio
import itertools
import random
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil

from benchmarks.support.bot_api import User

QUESTIONS = ("/forecast", "/electives")
PER_SECOND = 20
AT_ONCE = 200
WAIT_SECONDS = 300


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


async def cost_of(*command: object) -> Cost:
    """Runs a command to its end. Memory is the sampled peak of it and its children together."""
    began, before = time.monotonic(), psutil.Process().cpu_times()
    child = await asyncio.create_subprocess_exec(
        *map(str, command), stdout=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.STDOUT
    )
    ended, peak = asyncio.create_task(child.communicate()), 0.0
    while not ended.done():
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, megabytes(child.pid))
        await asyncio.wait([ended], timeout=0.2)
    if child.returncode:
        raise SystemExit(ended.result()[0].decode())
    after = psutil.Process().cpu_times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    return Cost(time.monotonic() - began, cpu, peak)


def megabytes(pid: int) -> float:
    process = psutil.Process(pid)
    return sum(each.memory_info().rss for each in (process, *process.children(True))) / 1e6


def cpu_seconds(pid: int) -> float:
    return sum(psutil.Process(pid).cpu_times()[:2])


async def steady_load(users: Sequence[User], done: Callable[[], bool]) -> list[float]:
    """Milliseconds to each answer. Messages arrive at random, whether or not the bot keeps up."""

    async def ask(user: User, text: str, due: float) -> float:
        user.write(text)
        return 1000 * ((await user.reply(WAIT_SECONDS)).at - due)

    chance, due, asked = random.Random(0), time.monotonic(), []
    for user in itertools.cycle(users):
        due += chance.expovariate(PER_SECOND)
        await asyncio.sleep(due - time.monotonic())
        asked.append(asyncio.create_task(ask(user, chance.choice(QUESTIONS), due)))
        if done():
            break
    return sorted(await asyncio.gather(*asked))


async def full_load(users: Sequence[User], messages: int, chance: random.Random) -> float:
    """Answers a second, with AT_ONCE people each asking again as soon as they are answered."""
    numbers = iter(range(messages))

    async def keep_asking(own: Sequence[User]) -> None:
        for _ in numbers:
            user = chance.choice(own)
            user.write(chance.choice(QUESTIONS))
            await user.reply(WAIT_SECONDS)
            user.received.clear()

    began = time.monotonic()
    await asyncio.gather(*(keep_asking(users[n::AT_ONCE]) for n in range(min(AT_ONCE, len(users)))))
    return messages / (time.monotonic() - began)


def spread(waits: Sequence[float]) -> str:
    p50, p95, p99 = (waits[int(share * len(waits))] for share in (0.5, 0.95, 0.99))
    return (
        f"p95 {p95:.0f} ms (median {p50:.0f}, p99 {p99:.0f}, worst {waits[-1]:.0f}; "
        f"{len(waits):,} messages)"
    )
