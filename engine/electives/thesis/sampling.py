"""The paper's recommender RS: draw bundles at random and keep those predicted to do best."""

import random
from collections.abc import Callable, Sequence

from engine.planning.bundles import BUNDLES, TOLERANCE, Candidate
from engine.planning.timetable.fitting import Timetable

SAMPLES = 200


def sample_bundles(
    candidates: Sequence[Candidate],
    count: int,
    room: float,
    timetable: Timetable,
    predict: Callable[[tuple[str, ...]], float],
    *,
    seed: int = 0,
    samples: int = SAMPLES,
) -> tuple[tuple[str, ...], ...]:
    """Unlike the paper, it throws away the draws that could not be taken."""
    if count > len(candidates):
        return ()
    draw = random.Random(seed)
    places = range(len(candidates))
    drawn = sorted({tuple(sorted(draw.sample(places, count))) for _ in range(samples)})
    bundles = [[candidates[place] for place in each] for each in drawn]
    possible = [
        tuple(each.course_id for each in bundle)
        for bundle in bundles
        if _can_be_taken(bundle, room, timetable)
    ]
    kept: list[tuple[str, ...]] = []
    for courses in sorted(possible, key=predict, reverse=True):
        if len(kept) < BUNDLES and all(len({*courses} & {*b}) <= count // 2 for b in kept):
            kept.append(courses)
    return tuple(kept)


def _can_be_taken(bundle: list[Candidate], room: float, timetable: Timetable) -> bool:
    for each in bundle:
        if (added := timetable.adding(each.sections)) is None:
            return False
        timetable = added
    return sum(each.credits for each in bundle) <= room + TOLERANCE
