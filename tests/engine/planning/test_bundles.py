from itertools import combinations, product

from hypothesis import given, settings
from hypothesis import strategies as st

from engine.electives.thesis.sampling import sample_bundles
from engine.planning import bundles
from engine.planning.bundles import Candidate, best_bundles
from engine.planning.timetable.fitting import Timetable

HOURS = st.frozensets(st.integers(0, 11), max_size=2)
SECTIONS = st.lists(HOURS, min_size=1, max_size=3)
COURSES = st.lists(st.tuples(st.integers(-5, 30), st.integers(0, 5), SECTIONS), max_size=9)


def bits(sections):
    return tuple(sum(1 << hour for hour in hours) for hours in sections)


def workable(courses):
    choices = product(*courses)
    return any(sum(map(len, chosen)) == len(frozenset().union(*chosen)) for chosen in choices)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(COURSES, SECTIONS, st.integers(1, 5), st.integers(0, 16))
def test_each_bundle_is_the_best_that_brute_force_finds(courses, required, count, room):
    possible = [
        set(bundle)
        for size in range(1, count + 1)
        for bundle in combinations(range(len(courses)), size)
        if sum(courses[i][1] for i in bundle) <= room
        and workable([required, *(courses[i][2] for i in bundle)])
    ]
    size = max(map(len, possible), default=0)
    possible = [bundle for bundle in possible if len(bundle) == size]

    candidates = [Candidate(str(i), v, c, bits(s)) for i, (v, c, s) in enumerate(courses)]
    found = best_bundles(candidates, count, room, Timetable().adding(bits(required)))
    assert found.exact
    for bundle in ({int(i) for i in each} for each in found.bundles):
        assert bundle in possible
        worth = [sum(courses[i][0] for i in each) for each in (bundle, *possible)]
        assert worth[0] == max(worth)
        possible = [each for each in possible if len(each - bundle) >= size / 2]
    assert len(found.bundles) == 3 or not possible


def test_a_search_that_is_cut_off_says_so_and_gives_a_plan_that_works(monkeypatch):
    monkeypatch.setattr(bundles, "MOST_STEPS", 20_000)
    same_five_sections = bits([{hour} for hour in range(5)])
    candidates = [Candidate(str(i), i, 3, same_five_sections) for i in range(60)]
    found = best_bundles(candidates, 10, 99, Timetable())
    assert not found.exact
    assert set(found.bundles[0]) == {"55", "56", "57", "58", "59"}


def test_sampling_keeps_the_best_draw_that_can_be_taken():
    candidates = [
        Candidate("A", 0, 3, bits([{1}])),
        Candidate("B", 0, 3, bits([{1}])),
        Candidate("C", 0, 3, bits([{2}])),
        Candidate("D", 0, 9, bits([{3}])),
    ]
    worth = {"A": 4, "B": 5, "C": 1, "D": 9}
    drawn = sample_bundles(candidates, 2, 8, Timetable(), lambda b: sum(map(worth.get, b)))
    assert drawn == (("B", "C"), ("A", "C"))
