"""Places chosen courses into terms, the most pressing first. Quick, but it may miss a way."""

import random
from collections.abc import Collection, Sequence
from math import inf

from engine.graduation.board import Board, Placing
from engine.graduation.gates import named_courses

TRIES = 12
UNPLACED = 10**6  # as a slot: in the plan, but later than any other


def pack(board: Board, names: Collection[str], horizon: int, tries: int = TRIES) -> Placing | None:
    """Within `horizon` slots."""
    if any(name not in board.pieces for name in names):
        return None
    if board.credits(names) > sum(board.rooms[:horizon]):
        return None
    latest = latest_slots(board, names, horizon)
    if min(latest.values(), default=0) < 0:
        return None
    draw = random.Random(0)
    for attempt in range(tries):
        blur = {name: draw.random() * attempt / 4 for name in sorted(names)}
        order = sorted(blur, key=lambda n: (latest[n] + blur[n], -board.pieces[n].credits, n))
        if (placing := _fill(board, order, latest, horizon)) is not None:
            return placing
    return None


def latest_slots(board: Board, names: Collection[str], horizon: int) -> dict[str, int]:
    """The last slot for each that leaves time for those that name it; -1 if there is none."""

    def last(name: str, slot: int) -> int:
        return (board.pieces[name].slots & ((1 << max(slot + 1, 0)) - 1)).bit_length() - 1

    latest = {name: last(name, horizon - 1) for name in names}
    waiting = sorted(names)
    while waiting:
        name = waiting.pop()
        gate = board.pieces[name].gate
        for course, lag, _ in named_courses(gate):
            if course in latest and latest[course] > max(latest[name] - lag, -1):
                others = dict.fromkeys(names, -1.0) | {course: inf}
                if not gate.is_open(0, others):  # nothing else in the plan could stand in
                    latest[course] = last(course, latest[name] - lag)
                    waiting.append(course)
    return latest


def _fill(board: Board, order: Sequence[str], latest: Placing, horizon: int) -> Placing | None:
    pieces, when = board.pieces, dict.fromkeys(order, UNPLACED)
    for slot in range(horizon):
        term: list[str] = []
        room = board.rooms[slot]
        waiting = [n for n in order if when[n] == UNPLACED and pieces[n].slots >> slot & 1]
        for name in sorted(waiting, key=lambda name: latest[name] > slot):
            if when[name] == UNPLACED and pieces[name].credits <= room:
                group = _with_corequisites(board, name, slot, when, waiting)
                when |= dict.fromkeys(group, slot)
                if (
                    board.credits(group) <= room
                    and all(pieces[each].gate.is_open(slot, when) for each in (*group, *term))
                    and not (slot == board.situation.coming and board.clash([*term, *group]))
                ):
                    term += group
                    room -= board.credits(group)
                else:
                    when |= dict.fromkeys(group, UNPLACED)
            if when[name] == UNPLACED and latest[name] <= slot:
                return None
    return None if UNPLACED in when.values() else when


def _with_corequisites(
    board: Board, name: str, slot: int, when: Placing, waiting: Sequence[str]
) -> list[str]:
    group = [name]
    for each in group:
        gate = board.pieces[each].gate
        if not gate.is_open(slot, when):
            beside = (leaf.course for leaf in gate.leaves() if leaf.lag == 0 and not leaf.absent)
            group += {c: 0 for c in beside if c in waiting and when[c] > slot and c not in group}
    return group
