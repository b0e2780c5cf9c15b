"""What whole courses can add up to."""

from functools import lru_cache
from math import gcd


def rounded_up(amount: int, step: int) -> int:
    return -(-amount // step) * step


@lru_cache(maxsize=4096)
def most_under(room: int, cap_in_credits: bool, in_credits: bool, *sizes: int) -> int:
    """The most that courses of these credits can be worth, in credits or by count, under a cap."""
    if not cap_in_credits:
        return sum(sorted(sizes, reverse=True)[:room]) if in_credits else min(room, len(sizes))
    best = {0: 0}
    for size in sizes:
        for used, worth in list(best.items()):
            if used + size <= room:
                more = worth + (size if in_credits else 1)
                best[used + size] = max(best.get(used + size, 0), more)
    return max(best.values())


@lru_cache(maxsize=16384)
def least_reaching(need: int, stock: tuple[tuple[int, int], ...]) -> tuple[int, ...] | None:
    """How many of each (credits, how many there are) make the least sum of `need` or more."""
    step = gcd(*(size for size, _ in stock)) or 1
    target = -(-need // step)
    sums = [1]  # bit n is set if the lots so far can make n steps
    for size, count in stock:
        reached, batch = sums[-1], 1
        while count > 0:
            reached |= reached << (min(batch, count) * size // step)
            count, batch = count - batch, batch * 2
        sums.append(reached)
    if not (enough := sums.pop() >> target):
        return None
    total = target + (enough & -enough).bit_length() - 1
    counts = []
    for (size, _), earlier in zip(reversed(stock), reversed(sums), strict=True):
        times = 0
        while not earlier >> total & 1:
            total, times = total - size // step, times + 1
        counts.append(times)
    return tuple(reversed(counts))
