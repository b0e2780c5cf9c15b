"""Moves and swaps courses between a plan's terms while that makes it better. Pure Python.

Better is, in this order: retakes and gateway courses earlier; fail risks spread more evenly;
required courses nearer to their usual term; loads more even.
"""

from itertools import combinations

from engine.degree.layout import bits
from engine.graduation.board import Board, Placing, length, reached_from

MOST_ROUNDS = 8
RETAKE = 100  # against one for each course that waits on a gateway
RISK_STEP = 0.1  # smaller differences in risk decide nothing


def arrange(board: Board, placing: Placing) -> Placing:
    arrangement = _Arrangement(board, placing)
    for _ in range(MOST_ROUNDS):
        if not arrangement.improve():
            break
    return arrangement.when


class _Arrangement:
    def __init__(self, board: Board, placing: Placing) -> None:
        self.board, self.when, situation = board, dict(placing), board.situation
        self.horizon, self.names = length(placing), sorted(placing)
        followers = board.followers(placing)
        courses = {name: board.pieces[name].course for name in placing}
        self.traits = {
            name: (
                RETAKE * (name in situation.retakes) + len(reached_from(name, followers) - {name}),
                round(situation.risk(course) / RISK_STEP),
                board.pieces[name].credits,
                situation.usual_slot.get(course) if situation.is_required(course) else None,
            )
            for name, course in courses.items()
        }
        self.watchers: dict[str, list[str]] = {name: [name] for name in placing}
        self.risks, self.loads = [0] * self.horizon, [0] * self.horizon
        for name, slot in placing.items():
            self._count(name, slot, 1)
            for leaf in board.pieces[name].gate.leaves():
                self.watchers.get(leaf.course, []).append(name)

    def improve(self) -> bool:
        when, pieces, changed = self.when, self.board.pieces, False
        for name in self.names:
            for slot in bits(pieces[name].slots & ((1 << self.horizon) - 1)):
                changed |= slot != when[name] and self._try(name, slot, None)
        for one, other in combinations(self.names, 2):
            here, there = when[one], when[other]
            if here != there and pieces[one].slots >> there & pieces[other].slots >> here & 1:
                changed |= self._try(one, there, other)
        return changed

    def _try(self, name: str, there: int, other: str | None) -> bool:
        here, rooms = self.when[name], self.board.rooms
        urgency, risk, load, usual = self.traits[name]
        order = _astray(usual, there) - _astray(usual, here)
        if other:
            its_urgency, its_risk, its_load, its_usual = self.traits[other]
            urgency, risk, load = urgency - its_urgency, risk - its_risk, load - its_load
            order += _astray(its_usual, here) - _astray(its_usual, there)
        if self.loads[there] + load > rooms[there] or self.loads[here] - load > rooms[here]:
            return False
        change = (
            urgency * (there - here),
            risk * (self.risks[there] - self.risks[here] + risk),
            order,
            load * (self.loads[there] - self.loads[here] + load),
        )
        if change >= (0, 0, 0, 0):
            return False
        moves = {name: there} | ({other: here} if other else {})
        if not self._allows(self.when | moves, moves):
            return False
        for each, slot in moves.items():
            self._count(each, self.when[each], -1)
            self._count(each, slot, 1)
        self.when.update(moves)
        return True

    def _allows(self, when: Placing, moves: Placing) -> bool:
        board, coming = self.board, self.board.situation.coming
        touched = (watcher for name in moves for watcher in self.watchers[name])
        return all(board.pieces[name].gate.is_open(when[name], when) for name in touched) and not (
            coming in moves.values() and board.clash([n for n in when if when[n] == coming])
        )

    def _count(self, name: str, slot: int, sign: int) -> None:
        _, risk, load, _ = self.traits[name]
        self.risks[slot] += sign * risk
        self.loads[slot] += sign * load


def _astray(usual: int | None, slot: int) -> int:
    return 0 if usual is None else (slot - usual) ** 2
