"""Courses that many fail and that others build on."""

from collections import defaultdict

from engine.arrays import Flags, totals
from engine.associations.marks import Marks
from engine.associations.prerequisites import Listed, required_before
from engine.associations.results import Bottleneck, Link
from engine.small_groups import MIN_GROUP

MOST_BOTTLENECKS = 5
LEAST_FAIL_RATE = 0.05


def find_bottlenecks(
    marks: Marks, failed: Flags, links: tuple[Link, ...], listed: Listed
) -> tuple[Bottleneck, ...]:
    """Failed more often than the programme's courses as a whole; the most held up come first."""
    followers = defaultdict(list)
    for link in links:
        if link.verdict == "linked" and link.showable:
            followers[link.earlier].append(link.later)
    required = {later: required_before(listed, later) for later in marks.course_ids}
    fails = totals(marks.course, failed)
    usual = max(failed.mean(), LEAST_FAIL_RATE)
    ranked = []
    for course, course_id in enumerate(marks.course_ids):
        rate = float(fails[course] / marks.takers[course])
        smaller_side = min(fails[course], marks.takers[course] - fails[course])
        if smaller_side < MIN_GROUP or rate <= usual:
            continue
        leads_to = tuple(followers[course_id])
        requiring = [later for later, before in required.items() if course_id in before]
        if held_up := {*leads_to, *requiring}:
            ranked.append((fails[course] * len(held_up), Bottleneck(course_id, rate, leads_to)))
    ranked.sort(key=lambda each: -each[0])
    return tuple(bottleneck for _, bottleneck in ranked[:MOST_BOTTLENECKS])
