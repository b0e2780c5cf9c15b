"""Why no plan exists."""

from dataclasses import replace

from engine.degree.layout import Layout
from engine.degree.rules import Allowance
from engine.graduation.board import Board
from engine.graduation.gates import SHUT, named_courses
from engine.graduation.search import SECONDS, Search
from engine.graduation.situation import NoPlan, Plan, Situation
from engine.prerequisites import check

EACH_TRIAL = SECONDS / 6


def plan_or_obstacle(situation: Situation, seconds: float = SECONDS) -> Plan | NoPlan:
    search = Search(situation, seconds)
    found = search.shortest()
    return obstacle(search) if found is None else search.plan(found)


def obstacle(search: Search) -> NoPlan:
    """Of a search that found nothing."""
    situation, board = search.situation, search.board
    if not search.proven:
        return NoPlan("cut_short")
    if situation.pinned and not _is_impossible(replace(situation, pinned={})):
        return _pin_in_the_way(situation)
    situation = replace(situation, pinned={})
    board, rules = Board(situation), []
    for place, layout in enumerate(situation.layouts):
        for rule in layout.degree.under():
            eased = _granting(situation, place, rule.name)
            if _is_impossible(eased):
                situation = eased
            else:
                rules += [
                    each for each in layout.degree.rules if rule in layout.degree.lineage(each)
                ]
    names = tuple(rule.name for rule in rules if not rule.part_of)
    for rule in sorted(rules, key=lambda rule: rule.needs != "all"):
        for course in () if rule.all_but else rule.courses:
            if course not in board.pieces and (
                course in board.considered or _is_new(board, course)
            ):
                return replace(_out_of_reach(board, course), rules=names)
    return NoPlan("rules", names)


def _is_new(board: Board, course: str) -> bool:
    return course not in board.situation.held and not board.slots_of(course)


def _pin_in_the_way(situation: Situation) -> NoPlan:
    """The first that cannot be had beside the earlier ones."""
    pins = list(situation.pinned.items())
    trials = (replace(situation, pinned=dict(pins[: count + 1])) for count in range(len(pins) - 1))
    trial = next(filter(_is_impossible, trials), situation)
    board, (course, slot) = Board(trial), list(trial.pinned.items())[-1]
    term = [name for name, own in board.fixed.items() if own == slot]
    if course not in board.pieces:
        found = _out_of_reach(board, course)
        found = NoPlan("prerequisites", course=course) if found.needed_for else found
    elif sum(map(trial.credits, term)) > trial.slots[slot].room:
        found = NoPlan("credits", course=course)
    elif slot == trial.coming and board.clash(term):
        found = NoPlan("clash", course=course)
    else:
        found = NoPlan("rules", course=course)
    return replace(found, pinned=course)


def _out_of_reach(board: Board, course: str, seen: tuple[str, ...] = ()) -> NoPlan:
    """Follows the prerequisites down to the course that is the cause."""
    situation, needed_for = board.situation, seen[0] if seen else ""
    if not board.slots_of(course):
        slots = [situation.slots[board.fixed[course]]] if course in board.fixed else situation.slots
        runs = any(situation.prospectus.runs(course, slot.term) for slot in slots)
        return NoPlan("credits" if runs else "not_offered", (), course, needed_for)
    gate, needs = board.considered[course].gate, situation.prospectus.courses[course].needs
    if gate == SHUT and check(needs, situation.progress).excluded_by:
        return NoPlan("excluded", (), course, needed_for)
    for earlier, *_ in named_courses(gate):
        if earlier not in board.pieces and earlier not in (*seen, course):
            return _out_of_reach(board, earlier, (*seen, course))
    return NoPlan("prerequisites", (), course, needed_for)


def _granting(situation: Situation, place: int, rule: str) -> Situation:
    layouts = list(situation.layouts)
    degree = layouts[place].degree.allowing((Allowance(rule, "met"),))
    layouts[place] = Layout(degree, layouts[place].catalogue)
    return replace(situation, layouts=tuple(layouts))


def _is_impossible(situation: Situation) -> bool:
    search = Search(situation, EACH_TRIAL)
    return search.shortest() is None and search.proven
