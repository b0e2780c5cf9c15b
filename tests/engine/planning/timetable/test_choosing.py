import random
from itertools import combinations, product

from engine.planning.timetable.choosing import outside, week_of
from engine.planning.timetable.clashes import are_apart
from engine.planning.timetable.hours import Hours
from engine.planning.timetable.meetings import Meeting, Section
from engine.planning.timetable.term_times import TermTimes


def section(draw, component):
    start = draw.choice([480, 540, 600, 660])
    meeting = Meeting(draw.choice([0, 1, 4]), (start, start + 110))
    return Section((meeting,), "known", "text", component=component)


def is_apart(sections):
    return all(are_apart(a.meetings[0], b.meetings[0]) for a, b in combinations(sections, 2))


def test_a_week_has_no_clash_and_keeps_to_the_hours_whenever_any_choice_does():
    draw, hours, kept = random.Random(1), Hours(not_days=(4,), after=540), set()
    for _ in range(300):
        parts = [("A", "lecture"), ("A", "lab"), ("B", "lecture")]
        options = [[section(draw, part) for _ in range(3)] for _course, part in parts]
        times = TermTimes({"A": options[0] + options[1], "B": options[2]})
        possible = list(filter(is_apart, product(*options)))
        chosen = [each for taken in week_of(times, hours, "AB").values() for each in taken]
        assert len(chosen) == 3 and is_apart(chosen) == bool(possible)
        if possible:
            can_keep = any(not outside(hours, each) for each in possible)
            assert (not outside(hours, chosen)) == can_keep
            kept.add(can_keep)
    assert kept == {True, False}
