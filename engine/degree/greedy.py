"""A quick allocation that may not be the best. It stands only where a lower bound bears it out."""

from collections.abc import Sequence
from math import gcd

from engine.degree.layout import Layout, bits
from engine.degree.lots import Lot
from engine.degree.sums import least_reaching, most_under, rounded_up


def first_fit(
    layout: Layout, wanted: int, stock: Sequence[tuple[Lot, int]]
) -> dict[Lot, int] | None:
    """What it takes further, filling the narrowest demands first; None if it gets stuck."""
    demands, caps = layout.demands, layout.caps
    need = {index: demands[index].amount for index in bits(wanted)}
    room = [cap.amount for cap in caps]
    left = [count for _, count in stock]
    taking: dict[Lot, int] = {}
    for index in bits(wanted):
        bit, live = 1 << index, layout.with_hosts(wanted)
        is_last, shop = wanted == bit and demands[index].in_credits, []
        for place, (lot, _) in enumerate(stock):  # held courses come first
            if need[index] <= 0:
                break
            kind = lot.held or lot.taken
            if not kind or not kind.demands & bit or not left[place]:
                continue
            if not (worth := demands[index].worth(kind.credits)):
                continue
            if is_last and not lot.held:
                shop += [] if kind.caps else [(lot, min(left[place], -(-need[index] // worth)))]
                continue
            use = next(use for use in layout.uses(kind.demands & live, kind.caps) if use[0] & bit)
            times = min(left[place], -(-need[index] // worth))
            for cap in bits(use.caps):
                times = min(times, room[cap] // (caps[cap].worth(kind.credits) or 1))
            for cap in bits(use.caps):
                room[cap] -= times * caps[cap].worth(kind.credits)
            for served in bits(use.demands & wanted):
                need[served] -= times * demands[served].worth(kind.credits)
            left[place] -= times
            if times and not lot.held:
                taking[lot] = taking.get(lot, 0) + times
        if need[index] > 0:
            counts = least_reaching(need[index], tuple([(lot.price, n) for lot, n in shop]))
            if counts is None:
                return None
            for (lot, _), times in zip(shop, counts, strict=True):
                taking[lot] = taking.get(lot, 0) + times
        wanted ^= bit
    return taking


def least_for_total(layout: Layout, index: int, stock: Sequence[tuple[Lot, int]]) -> int:
    """No way to fill that pool of credits costs less."""
    short, step = layout.demands[index].amount, 0
    capped: dict[int, list[int]] = {}
    for (held, taken, price, retake), count in stock:
        if retake:
            return 0
        if taken:
            step = gcd(step, price)
        elif held and held.caps and (caps := layout.caps_on(1 << index, held.caps)):
            capped.setdefault(bits(caps)[0], []).extend([held.credits] * count)
        elif held:
            short -= held.credits * count
    for cap, sizes in capped.items():
        short -= most_under(layout.caps[cap].amount, layout.caps[cap].in_credits, True, *sizes)
    return max(rounded_up(short, step or 1), 0)
