"""The exact bundle search beside the paper's sampling: five of 100 electives, with clashes.

python -m benchmarks.bundles [--trials 50]
"""

import argparse
import random
import time
from statistics import mean, median

from engine.electives.advice import advise
from engine.electives.change import RankOutlook
from engine.electives.documents import Elective, ProgramElectives
from engine.electives.results import PlanRequest
from engine.electives.thesis.rank_model import RankModel
from engine.electives.thesis.sampling import SAMPLES, sample_bundles
from engine.planning.bundles import Candidate
from engine.planning.documents import Course, Offer, StudentPosition
from engine.planning.results import MOST_ELECTIVES
from engine.planning.term_plan import TermPlan
from engine.planning.timetable.reading import read_schedule

ELECTIVES, COUNT = 100, 5
REQUIRED = ("CORE1", "CORE2", "CORE3")
STUDENT = StudentPosition("P", 3, 50.0, required=REQUIRED, core_left=True, leverage=0.15)
WEEK = [
    f"{days} {hour}:{minute}-{hour + 1}:{minute + 20}"
    for days in ("Mon/Wed", "Tue/Thu", "Wed/Fri")
    for hour in range(8, 18)
    for minute in (10, 30)
]
NARROW_WEEK = [f"Mon {hour}:00-{hour + 1}:00" for hour in range(8, 17)]
# The meeting times, most sections of a course, credits in the term, and count asked for.
CASES = {
    "One section each": (WEEK, 1, 40, COUNT),
    "Up to three sections": (WEEK, 3, 40, COUNT),
    "Tight credits, the best courses the largest": (WEEK, 3, 24, COUNT),
    "Ten asked for, where six fit": (NARROW_WEEK, 3, 80, MOST_ELECTIVES),
}


def programme(draw, times, most_sections):
    """Every elective helps, by an amount that grows with its credits."""

    def course(credits, sections):
        return Course(credits, sections=tuple(map(read_schedule, draw.sample(times, sections))))

    courses = {
        f"E{number}": course(draw.randint(2, 5), draw.randint(1, most_sections))
        for number in range(ELECTIVES)
    }
    electives = {
        code: Elective("helps", each.credits * draw.uniform(0.1, 0.6))
        for code, each in courses.items()
    }
    courses |= {code: course(3, 1) for code in REQUIRED}
    no_drift = RankModel("credits", 0.0, ())
    return ProgramElectives(
        electives, {}, 8.0, 0.0, no_drift, offer=Offer(courses), full_load=20, elective_credits=5
    )


def sampled(program, request):
    plan, outlook = TermPlan(program.offer, STUDENT), RankOutlook(program, STUDENT, 0)
    candidates = [Candidate(c, 0, plan.credits([c]), plan.sections(c)) for c in program.electives]
    room = request.credits - plan.credits(REQUIRED)
    drawn = sample_bundles(candidates, request.count, room, plan.timetable, outlook.points)
    return outlook.points(drawn[0]) if drawn else None


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), 1000 * (time.process_time() - start)


def measure(times, most_sections, credits, count, trials):
    programs = [programme(random.Random(seed), times, most_sections) for seed in range(trials)]
    request = PlanRequest(count, credits)
    advice, exact_ms = zip(*(timed(advise, p, STUDENT, request) for p in programs), strict=True)
    drawn, sampled_ms = zip(*(timed(sampled, p, request) for p in programs), strict=True)
    found = [points for points in drawn if points is not None]
    return [
        f"{median(exact_ms):.1f} / {max(exact_ms):.0f}",
        f"{sum(each.exact for each in advice)} of {trials}",
        f"{mean(each.bundles[0].change.points for each in advice):+.1f}",
        f"{median(sampled_ms):.1f}",
        f"{len(found)} of {trials}",
        f"{mean(found):+.1f}" if found else "",
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=50)
    trials = parser.parse_args().trials
    print(f"Synthetic. CPU time of a whole `advise` call; sampling draws {SAMPLES} bundles.\n")
    print("| Case | ms, median / most | Proved best | PR gain | Sampling: ms | Found | PR gain |")
    print("|---" * 7 + "|")
    for name, case in CASES.items():
        print("|", " | ".join([name, *measure(*case, trials)]), "|", flush=True)


if __name__ == "__main__":
    main()
