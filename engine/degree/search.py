"""The cheapest way to fill some demands, by branch and bound.

Most records are settled by the first dive, which meets the lower bound. The search gives up on the
rest early, since the solver is then quicker.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import gcd, inf
from typing import NamedTuple

from engine.degree.layout import Kind, Layout, Use, bits

MOST_STEPS = 150


class Lot(NamedTuple):
    """Like courses: held ones, or ones to take. A held one may be worth taking again."""

    held: Kind | None
    taken: Kind | None
    price: int  # in credits, of taking one
    retake: bool = False


class Placing(NamedTuple):
    lot: int
    taken: bool
    use: Use
    times: int = 1


class GaveUpError(Exception):
    pass


class _Option(NamedTuple):
    price: int
    credits: int
    placing: Placing


class Search:
    def __init__(self, layout: Layout, wanted: int, stock: Sequence[tuple[Lot, int]]) -> None:
        self._layout = layout
        self._lots = [lot for lot, _ in stock]
        self._left = [count for _, count in stock]
        self._need = {index: layout.demands[index].amount for index in bits(wanted)}
        self._room = [cap.amount for cap in layout.caps]
        self._path: list[Placing] = []
        self._steps = 0
        self._options = self._list_options(self._place_uncontested())
        self._price: float = inf
        self._best: list[Placing] | None = None
        self.floor = self._bound()

    def cheapest(self, below: float) -> tuple[int, list[Placing]] | None:
        self._price = below
        self._extend(0, -1, 0)
        return None if self._best is None else (int(self._price), self._best)

    def _open(self) -> int:
        return sum(1 << index for index, need in self._need.items() if need > 0)

    def _place_uncontested(self) -> int:
        """Places each held course that has one use left, and returns the demands that matter."""
        layout, before = self._layout, -1
        while (wanted := self._open()) != before:
            before, live = wanted, layout.with_hosts(wanted)
            for index, (held, taken, *_) in enumerate(self._lots):
                if not held or not self._left[index] or not held.demands & wanted:
                    continue
                uses = layout.uses(held.demands & live, held.caps)
                settled = not taken or not taken.demands & ~held.demands & live
                if settled and len(uses) == 1 and not uses[0].caps:
                    placing = Placing(index, False, uses[0], self._left[index])
                    self._apply(placing, held.credits, 1)
                    self._path.append(placing)
        return wanted

    def _list_options(self, wanted: int) -> dict[int, list[_Option]]:
        options: dict[int, list[_Option]] = {index: [] for index in bits(wanted)}
        live = self._layout.with_hosts(wanted)
        ranked = []
        for index, (held, taken, price, _) in enumerate(self._lots):
            for kind, is_taken in ((held, False), (taken, True)):
                if not kind or not self._left[index] or not kind.demands & wanted:
                    continue
                if is_taken and price < kind.credits:
                    raise GaveUpError  # the bounds take it that a credit costs a credit
                for use in self._layout.uses(kind.demands & live, kind.caps):
                    serves = (use.demands & wanted).bit_count()
                    elsewhere = 0 if is_taken else kind.demands & wanted & ~use.demands
                    rank = (is_taken, -serves, elsewhere.bit_count(), use.caps, -elsewhere)
                    placing = Placing(index, is_taken, use)
                    ranked.append((rank, _Option(price * is_taken, kind.credits, placing)))
        for _, option in sorted(ranked):
            for index in bits(option.placing.use.demands & wanted):
                if option.credits or not self._layout.demands[index].in_credits:
                    options[index].append(option)
        return options

    def _apply(self, placing: Placing, credits: int, sign: int) -> None:
        times, layout = placing.times * sign, self._layout
        self._left[placing.lot] -= times
        for index in bits(placing.use.demands):
            if index in self._need:
                self._need[index] -= times * layout.demands[index].worth(credits)
        for index in bits(placing.use.caps):
            self._room[index] -= times * layout.caps[index].worth(credits)

    def _fits(self, option: _Option) -> bool:
        caps = self._layout.caps
        return self._left[option.placing.lot] > 0 and all(
            caps[index].worth(option.credits) <= self._room[index]
            for index in bits(option.placing.use.caps)
        )

    def _extend(self, price: int, filling: int, first: int) -> None:
        """Fills the narrowest open demand, trying each set of options in one order only."""
        wanted = self._open()
        if not wanted:
            self._keep(price, [])
            return
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise GaveUpError
        if self._price < inf and price + self._bound() >= self._price:
            return
        index = bits(wanted)[0]
        options = self._options[index]
        alone = wanted == 1 << index and self._layout.demands[index].in_credits
        if alone:
            self._finish(price, index)
        for place in range(first if index == filling else 0, len(options)):
            option = options[place]
            if self._price <= self.floor:
                return
            if not self._fits(option) or price + option.price >= self._price:
                continue
            if alone and not option.placing.use.caps:
                continue  # `_finish` has tried all of these
            self._apply(option.placing, option.credits, 1)
            self._path.append(option.placing)
            self._extend(price + option.price, index, place)
            self._path.pop()
            self._apply(option.placing, option.credits, -1)

    def _finish(self, price: int, index: int) -> None:
        """One pool of credits is left: all that is held goes in, and the rest is a subset sum."""
        need, placings = self._need[index], []
        shop: dict[int, _Option] = {}
        spent = set()
        for option in self._options[index]:  # held courses come first
            lot, taken, use, _ = option.placing
            if use.caps or lot in spent or not self._left[lot]:
                continue
            spent.add(lot)
            if taken:
                shop[lot] = option
            else:
                placings.append(Placing(lot, False, use, self._left[lot]))
                need -= option.credits * self._left[lot]
        if need > 0:
            if any(option.price != option.credits for option in shop.values()):
                raise GaveUpError
            sizes = tuple(
                (option.credits, min(self._left[lot], -(-need // option.credits)))
                for lot, option in shop.items()
            )
            if (counts := _least_reaching(need, sizes)) is None:
                return
            for option, times in zip(shop.values(), counts, strict=True):
                price += option.price * times
                placings.append(option.placing._replace(times=times))
        self._keep(price, placings)

    def _keep(self, price: int, last: list[Placing]) -> None:
        if price < self._price:
            self._price, self._best = price, self._path + last

    def _bound(self) -> float:
        """No less must still be paid. Demands that no course serves together add up."""
        wanted = self._open()
        prices: dict[int, float] = {}
        held: dict[int, dict[int, int]] = {}
        for index in bits(wanted):
            prices[index], held[index] = self._alone(index)
        bound: float = 0
        for apart in self._layout.apart(wanted):
            groups: list[tuple[list[int], set[int]]] = []
            for index in bits(apart):
                members, lots = [index], set(held[index])
                for other in [group for group in groups if group[1] & lots]:
                    groups.remove(other)
                    members, lots = members + other[0], lots | other[1]
                groups.append((members, lots))
            total: float = 0
            for members, _ in groups:
                summed = sum(prices[index] for index in members)
                if len(members) > 1 and summed < inf:
                    summed = max(summed, self._together(members, held))
                total += summed
            bound = max(bound, total)
        return bound

    def _alone(self, index: int) -> tuple[float, dict[int, int]]:
        """The least price if it had every held course that it can use, and those courses' lots."""
        demand, caps, left = self._layout.demands[index], self._layout.caps, self._left
        held: dict[int, int] = {}
        shop: dict[int, tuple[int, int]] = {}
        under: dict[int, int] = {}  # by lot, the caps that all of its uses fall under
        for option in self._options[index]:
            lot, taken, use, _ = option.placing
            if left[lot] and (not use.caps or self._fits(option)):
                if taken:
                    shop[lot] = option.price, option.credits
                else:
                    held[lot] = option.credits
                    under[lot] = under.get(lot, use.caps) & use.caps
        short = self._need[index]
        capped: dict[int, list[int]] = {}
        for lot, credits in held.items():
            if under[lot]:
                capped.setdefault(bits(under[lot])[0], []).extend([credits] * left[lot])
            else:
                short -= demand.worth(credits) * left[lot]
        for cap, sizes in capped.items():
            short -= _most_under(self._room[cap], caps[cap].in_credits, demand.in_credits, *sizes)
        if short <= 0:
            return 0, held
        if demand.in_credits:
            stock = tuple((c, min(left[lot], -(-short // c))) for lot, (_, c) in shop.items())
            counts = _least_reaching(short, stock)
            if counts is None:
                return inf, held
            return sum(size * times for (size, _), times in zip(stock, counts, strict=True)), held
        total = 0
        for lot in sorted(shop, key=shop.__getitem__):
            total += shop[lot][0] * min(short, left[lot])
            if (short := short - left[lot]) <= 0:
                return total, held
        return inf, held

    def _together(self, members: list[int], held: dict[int, dict[int, int]]) -> float:
        """The least price for demands that contend for the held courses, which count once."""
        demands = self._layout.demands
        lots = {lot: credits for index in members for lot, credits in held[index].items()}
        credits = -sum(size * self._left[lot] for lot, size in lots.items())
        courses = -sum(self._left[lot] for lot in lots)
        prices = set()
        for index in members:
            sizes = {option.credits for option in self._options[index]}
            prices |= {option.price for option in self._options[index] if option.placing.taken}
            need = self._need[index]
            if demands[index].in_credits:
                credits += _rounded_up(need, gcd(*sizes))
                courses += -(-need // max(sizes))
            else:
                credits += need * min(sizes)
                courses += need
        if credits <= 0 and courses <= 0:
            return 0
        if not prices:
            return inf
        return max(_rounded_up(credits, gcd(*prices) or 1), courses * min(prices))


def _rounded_up(amount: int, step: int) -> int:
    return -(-amount // step) * step


@lru_cache(maxsize=4096)
def _most_under(room: int, cap_in_credits: bool, in_credits: bool, *sizes: int) -> int:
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
def _least_reaching(need: int, stock: tuple[tuple[int, int], ...]) -> tuple[int, ...] | None:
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
