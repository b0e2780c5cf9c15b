"""How long /plan takes, and whether it holds up other people's answers.

python -m benchmarks.plan_speed --config demo/config.toml [--students 100]
"""

import argparse
import asyncio
import random
import time
from pathlib import Path
from statistics import median, quantiles

from bot.access import Gate
from bot.conversation.service import Conversation
from bot.published.cache import DocumentCache
from bot.published.planning import POSITION
from bot.settings.config import load_settings
from storage.database import open_store
from storage.encryption.cipher import Cipher

QUESTIONS = ("/plan", "/plan view=away", "/electives")
PAUSE = 0.05


def summary(seconds):
    p95 = quantiles(seconds, n=20, method="inclusive")[-1]
    figures = {"median": median(seconds), "p95": p95, "most": max(seconds)}
    return ", ".join(f"{name} {1000 * each:.0f}" for name, each in figures.items()) + " ms"


async def measure(config, count):
    settings = load_settings(config)
    async with open_store(settings.store_url) as store:
        cipher = Cipher.from_file(config.parent / "coursewise.key")
        conversation = Conversation(Gate(store, cipher, settings))
        everyone = await (await DocumentCache(store).latest()).keys(POSITION)
        students = random.Random(0).sample(everyone, count)

        async def timed(student, text):
            began, cpu = time.perf_counter(), time.process_time()
            await conversation.respond_as("student", student, text)
            return time.perf_counter() - began, time.process_time() - cpu

        async def bystander(busy):
            found = []
            while not busy.done():
                found.append((await timed(students[0], "/forecast"))[0])
                await asyncio.sleep(PAUSE)
            return found

        async def each(text):
            found = []
            for student in students:
                await timed(student, "/new")
                found.append(await timed(student, text))
            return found

        print(f"The first /plan, with its imports: {(await timed(students[0], '/plan'))[0]:.1f} s")
        print(f"/forecast alone: {summary(await bystander(asyncio.create_task(asyncio.sleep(5))))}")
        for text in QUESTIONS:
            meanwhile = await bystander(busy := asyncio.create_task(each(text)))
            wall, cpu = zip(*busy.result(), strict=True)
            print(f"{text}: {summary(wall)}; CPU {summary(cpu)}")
            print(f"  /forecast meanwhile: {summary(meanwhile)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, required=True)
    parser.add_argument("--students", type=int, default=100)
    args = parser.parse_args()
    asyncio.run(measure(args.config, args.students))


if __name__ == "__main__":
    main()
