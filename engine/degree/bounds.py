"""The least that must still be paid to fill the open demands of a search."""

from collections.abc import Mapping
from math import gcd, inf

from engine.degree.layout import Layout, bits
from engine.degree.lots import Option
from engine.degree.sums import least_reaching, most_under, rounded_up


class _Sources:
    """Where one demand can get courses."""

    def __init__(self, options: list[Option]) -> None:
        self.sizes = {option.credits for option in options}
        self.held: dict[int, tuple[int, int]] = {}  # by lot: credits, the caps that it cannot avoid
        shop: dict[tuple[int, int], set[int]] = {}
        for price, credits, (lot, taken, use, _) in options:
            if taken:
                shop.setdefault((price, credits), set()).add(lot)
            else:
                self.held[lot] = credits, self.held.get(lot, (0, use.caps))[1] & use.caps
        self.shop = dict(sorted(shop.items()))  # lots by price and credits


class Bounds:
    """Reads the search's own `need`, `left` and `room` as they change."""

    def __init__(
        self,
        layout: Layout,
        options: Mapping[int, list[Option]],
        need: Mapping[int, int],
        left: list[int],
        room: list[int],
    ) -> None:
        self._layout, self._need, self._left, self._room = layout, need, left, room
        self._sources = {index: _Sources(each) for index, each in options.items()}

    def fits(self, option: Option) -> bool:
        caps, under = self._layout.caps, bits(option.placing.use.caps)
        return self._left[option.placing.lot] > 0 and (
            not under or all(caps[cap].worth(option.credits) <= self._room[cap] for cap in under)
        )

    def least(self, wanted: int) -> float:
        """No less must still be paid. Demands that no course serves together add up."""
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
        in_credits, left = self._layout.demands[index].in_credits, self._left
        sources, short = self._sources[index], self._need[index]
        held: dict[int, int] = {}
        capped: dict[int, list[int]] = {}
        for lot, (credits, caps) in sources.held.items():
            if left[lot]:
                held[lot] = credits
                if caps:
                    capped.setdefault(bits(caps)[0], []).extend([credits] * left[lot])
                else:
                    short -= (credits if in_credits else 1) * left[lot]
        for cap, sizes in capped.items():
            short -= most_under(
                self._room[cap], self._layout.caps[cap].in_credits, in_credits, *sizes
            )
        if short <= 0:
            return 0, held
        total, stock = 0, []
        for (price, credits), lots in sources.shop.items():
            count = sum(map(left.__getitem__, lots))
            if in_credits:
                stock.append((credits, min(count, -(-short // credits))))
            elif count < short:
                total, short = total + price * count, short - count
            else:
                return total + price * short, held
        if not stock or (counts := least_reaching(short, tuple(stock))) is None:
            return inf, held
        return sum([size * times for (size, _), times in zip(stock, counts, strict=True)]), held

    def _together(self, members: list[int], held: dict[int, dict[int, int]]) -> float:
        """The least price for demands that contend for the held courses, which count once."""
        demands = self._layout.demands
        lots = {lot: credits for index in members for lot, credits in held[index].items()}
        credits = -sum(size * self._left[lot] for lot, size in lots.items())
        courses = -sum(self._left[lot] for lot in lots)
        prices: set[int] = set()
        for index in members:
            sizes = self._sources[index].sizes
            prices.update(price for price, _ in self._sources[index].shop)
            need = self._need[index]
            if demands[index].in_credits:
                credits += rounded_up(need, gcd(*sizes))
                courses += -(-need // max(sizes))
            else:
                credits += need * min(sizes)
                courses += need
        if credits <= 0 and courses <= 0:
            return 0
        if not prices:
            return inf
        return max(rounded_up(credits, gcd(*prices) or 1), courses * min(prices))
