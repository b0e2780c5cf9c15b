"""The cheapest way to fill some demands, by iterative deepening on a lower bound.

The bound is mostly reached at once. The search gives up early on the rest, since the solver is
then quicker.
"""

from collections.abc import Sequence
from functools import cached_property
from math import inf

from engine.degree.bounds import Bounds
from engine.degree.layout import Layout, bits
from engine.degree.lots import Lot, Option, Placing
from engine.degree.sums import least_reaching

MOST_STEPS = 150


class GaveUpError(Exception):
    pass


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
        self._found: tuple[int, list[Placing]] | None = None
        self._budget: float = inf
        self._next: float = inf  # the least bound that broke the budget
        self._bounds = Bounds(layout, self._options, self._need, self._left, self._room)

    @cached_property
    def floor(self) -> float:
        return self._bounds.least(self._open())

    def cheapest(self, below: float) -> tuple[int, list[Placing]] | None:
        """Deepens the budget from the lower bound, so the first way found is the cheapest."""
        self._next = self.floor
        while self._next < below and not self._found:
            self._budget, self._next = self._next, inf
            self._extend(0, -1, 0)
        return self._found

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

    def _list_options(self, wanted: int) -> dict[int, list[Option]]:
        options: dict[int, list[Option]] = {index: [] for index in bits(wanted)}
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
                    rank = (
                        is_taken,
                        -serves,
                        elsewhere.bit_count(),
                        use.caps,
                        -elsewhere,
                        -kind.credits,
                    )
                    placing = Placing(index, is_taken, use)
                    ranked.append((rank, Option(price * is_taken, kind.credits, placing)))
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

    def _extend(self, price: int, filling: int, first: int) -> None:
        """Fills the narrowest open demand, trying each set of options in one order only."""
        wanted = self._open()
        if not wanted:
            self._keep(price, [])
            return
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise GaveUpError
        index = bits(wanted)[0]
        alone = wanted == 1 << index and self._layout.demands[index].in_credits
        if alone:
            self._finish(price, index)
        if self._found or (filling >= 0 and self._is_over(price + self._bounds.least(wanted))):
            return
        options = self._options[index]
        for place in range(first if index == filling else 0, len(options)):
            option = options[place]
            if alone and not option.placing.use.caps:
                continue  # `_finish` has tried all of these
            if not self._bounds.fits(option) or self._is_over(price + option.price):
                continue
            self._apply(option.placing, option.credits, 1)
            self._path.append(option.placing)
            self._extend(price + option.price, index, place)
            if self._found:
                return
            self._path.pop()
            self._apply(option.placing, option.credits, -1)

    def _is_over(self, price: float) -> bool:
        if price > self._budget:
            self._next = min(self._next, price)
        return price > self._budget

    def _finish(self, price: int, index: int) -> None:
        """One pool of credits is left: all that is held goes in, and the rest is a subset sum."""
        need, placings = self._need[index], []
        shop: dict[int, Option] = {}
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
            if (counts := least_reaching(need, sizes)) is None:
                return
            for option, times in zip(shop.values(), counts, strict=True):
                price += option.price * times
                placings.append(option.placing._replace(times=times))
        self._keep(price, placings)

    def _keep(self, price: int, last: list[Placing]) -> None:
        if not self._is_over(price):
            self._found = price, self._path + last
