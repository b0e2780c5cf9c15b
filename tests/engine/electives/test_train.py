from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter

from benchmarks.support.elective_worlds import Forces, simulate
from benchmarks.support.plan_checker import Registrar
from benchmarks.support.universities import university_from
from engine.electives.advice import advise, assess
from engine.electives.documents import ElectiveModel
from engine.electives.evaluation import evaluate_rank_models
from engine.electives.results import ElectiveEffect, PlanRequest
from engine.electives.train import train_electives
from engine.planning.facts import Facts, read_facts
from engine.planning.results import Problem

pytestmark = pytest.mark.filterwarnings("error")
DOCUMENT = TypeAdapter(tuple[dict[str, ElectiveModel], tuple[ElectiveEffect, ...], Facts])
COLUMNS = ["student_id", "term", "course_id", "grade"]


def advice_for(trained, student, **request):
    position = trained.positions[student]
    return advise(trained.programs[position.program], position, PlanRequest(**request))


def suggested(trained, student):
    return {each.course_id for each in advice_for(trained, student, credits=99).electives}


@pytest.fixture(scope="module")
def world():
    return simulate(Forces(students=420, effect=5))


@pytest.fixture(scope="module")
def university(world):
    return world.university()


@pytest.mark.parametrize("method", ["effects", "linear", "nonlinear", "network"])
@pytest.mark.slow
def test_every_method_gives_only_plans_that_can_be_taken(world, university, method):
    trained = train_electives(university, method=method)
    published = trained.models, trained.effects, read_facts(trained.university)
    assert DOCUMENT.validate_json(DOCUMENT.dump_json(published, exclude_defaults=True)) == published
    assert {row.course_id for row in trained.effects} == set(world.truth.course_id)
    frames = world.grades, world.students, world.courses, world.offerings
    registrar, bases = Registrar(*frames, university.coming_term), set()
    for student in list(trained.positions)[::7]:
        advice, required = advice_for(trained, student, count=3), registrar.required(student)
        assert set(trained.positions[student].required) == set(required)
        assert advice.bundles
        assert all(
            registrar.allows(student, b.courses, required, advice.credits) for b in advice.bundles
        )
        bases.add(advice.basis)
    assert ("published" in bases) == (method != "effects")


def test_models_are_scored_on_later_years_beside_no_change(university):
    evaluation = evaluate_rank_models(university)
    scores = {score.method: score for score in evaluation.scores}
    assert list(scores) == ["no_change", "classmates", "credits", "linear", "nonlinear", "network"]
    assert evaluation.years == (2024, 2025)
    assert scores["credits"].rmse == pytest.approx(scores["no_change"].rmse, rel=0.1)
    assert 0.7 < scores["credits"].coverage < 0.9


def test_first_years_are_fitted_by_the_first_electives_that_others_chose(university):
    trained = train_electives(university)
    first_year = next(who for who, each in trained.positions.items() if each.stage == 1)
    assert max(each.fit for each in advice_for(trained, first_year).electives) > 0.5
    for elective in trained.programs["P"].electives.values():
        assert elective.timing[0] == elective.timing[1] == elective.timing[2]


def test_no_year_of_study_is_expected_to_gain_rank_as_a_whole(university):
    trained, changes = train_electives(university), defaultdict(list)
    for position in trained.positions.values():
        if change := assess(trained.programs["P"], position, PlanRequest()).bundle.change:
            changes[position.stage].append(change.points)
    means = [np.mean(each) for each in changes.values()]
    assert np.ptp(means) < 0.5
    assert -1 < min(means) <= max(means) < 0  # those who stay lose a little as weak students leave


@pytest.mark.slow
def test_lenient_and_popular_electives_are_suggested_no_more_than_others():
    world = simulate(Forces(students=700, effect=0))
    trained = train_electives(world.university())
    firsts = [
        advice_for(trained, each, count=1).bundles[0].courses[0] for each in trained.positions
    ]
    kinds = world.truth.set_index("course_id").kind
    drawing = kinds.isin(["lenient", "popular"])
    assert drawing[firsts].mean() <= 1.5 * drawing.mean()
    assert len(set(firsts)) >= 8


def two_tracks():
    """Those who take M1 go on to M2, and those who take W1 to W2. "new" has just taken W1."""
    rng, rows = np.random.default_rng(0), []
    for student in range(160):
        first, second = ("M1", "M2") if student % 2 else ("W1", "W2")
        talent = rng.normal(0, 8)
        rows += [(student, "2024-1", first, 75 + talent), (student, "2024-2", second, 75 + talent)]
        rows += [(student, f"2024-{n % 2 + 1}", f"C{n}", rng.normal(75, 5)) for n in range(6)]
    rows += [(who, "2025-1", "C0", 75) for who in range(200, 320)]
    rows += [("new", "2025-1", "W1", 61), ("strong", "2025-1", "W1", 100)]
    rows += [(who, "2025-1", "W1", 75) for who in range(200, 230)]
    return pd.DataFrame(rows, columns=COLUMNS)


def test_fit_learns_what_follows_and_who_is_ready_from_grades_alone():
    trained = train_electives(university_from(two_tracks()))
    weak, strong = (advice_for(trained, who).electives for who in ("new", "strong"))
    assert (strong[0].course_id, strong[0].why, strong[0].because_of) == ("W2", "ready", "W1")
    assert strong[0].fit > {each.course_id: each.fit for each in weak}["W2"]
    (lead,) = trained.programs[""].leads["W1"]
    assert lead.lift == pytest.approx(83 / 43, abs=0.01)  # 80 went on where 40 would, steadied by 3


def test_marking_a_course_leniently_does_not_raise_its_fit():
    grades = two_tracks()
    lenient = grades.assign(grade=grades.grade + 15 * (grades.course_id == "M2"))
    plain, raised = (
        {
            e.course_id: e.fit
            for e in advice_for(train_electives(university_from(g)), "new").electives
        }
        for g in (grades, lenient)
    )
    assert raised["M2"] <= plain["M2"]


def college(*more, courses=(), offerings=None):
    """Twelve students went through C1 to C4, with an elective each term; twelve began in 2025."""
    rows = []
    for student in range(12):
        for number, term in enumerate(["2023-1", "2023-2", "2024-1", "2024-2"], 1):
            rows += [(f"old{student}", term, f"C{number}", 70 + student)]
            rows += [(f"old{student}", term, f"E{number}", 80)] * (student < 6)
        rows += [
            (f"s{student}", "2025-1", "C1", 70 + student),
            (f"s{student}", "2025-2", "C2", None),
        ]
    listed = [{"course_id": f"C{n}", "category": "core", "credits": 5} for n in range(1, 5)]
    listed += [{"course_id": f"E{n}", "category": "elective", "credits": 3} for n in range(1, 5)]
    grades = pd.DataFrame([*rows, *more], columns=COLUMNS)
    grades = grades.drop_duplicates(COLUMNS[:3], keep="last")
    listed = pd.DataFrame([*listed, *courses])
    return train_electives(university_from(grades, courses=listed, offerings=offerings))


def test_without_a_timetable_what_ran_in_that_season_lately_is_offered():
    trained = college(("old1", "2024-1", "NOW", 80), ("old1", "2024-2", "SPRING", 80))
    assert suggested(trained, "s0") == {"E3", "NOW"}  # E1 last ran three years back


def test_a_timetable_decides_what_is_offered_and_the_core_still_counts():
    rows = [("2026-1", "E2", "A", "Mon 8-10", 3.0), ("2026-1", "E2", "B", "Tue 8-10", 4.0)]
    offerings = pd.DataFrame(rows, columns=["term", "course_id", "section", "schedule", "rating"])
    advice = advice_for(college(offerings=offerings), "s0")
    assert [(each.course_id, each.rating) for each in advice.electives] == [("E2", 3.5)]
    assert advice.term.credits == 5


def test_failed_core_courses_are_required_again_and_registrations_are_kept():
    trained = college(("s0", "2025-1", "C1", 30), ("s1", "2026-1", "E4", None))
    assert trained.positions["s0"].required == ("C3", "C1")
    assert trained.positions["s1"].required == ("C3",)
    assert advice_for(trained, "s1", count=2).bundles[0].courses == ("E4", "E3")
    assert trained.positions["s1"].leverage == 0.25  # C4, of the four


@pytest.mark.parametrize("link", [{"same_as": "E3"}, {"course_title": "E3"}])
def test_a_course_passed_under_an_old_code_is_not_suggested(link):
    old = {"course_id": "OLD", "category": "elective"} | link
    trained = college(("s0", "2023-1", "OLD", 90), courses=[old])
    assert "E3" in suggested(trained, "s1") - suggested(trained, "s0")


def test_an_own_plan_may_hold_any_course_of_the_university():
    far = {"course_id": "FAR", "program": "Law", "category": "core", "prerequisites": "c4"}
    trained = college(courses=[far])
    request = PlanRequest(pinned=("FAR",))
    problems = assess(trained.programs[""], trained.positions["s0"], request).problems
    assert [each.needs.missing for each in problems if each.needs] == [("C4",)]


def test_where_every_course_is_core_there_are_no_electives():
    trained = train_electives(university_from(two_tracks().assign(category="core")))
    assert (trained.effects, advice_for(trained, "new").problem) == ((), Problem("no_electives"))


def test_a_first_year_with_no_records_gets_advice(world):
    newcomer = pd.DataFrame([{"student_id": "new", "program": "P", "cohort": 2026}])
    trained = train_electives(
        replace(world, students=pd.concat([world.students, newcomer])).university()
    )
    advice = advice_for(trained, "new")
    assert (len(advice.bundles[0].courses), advice.bundles[0].change) == (2, None)
    assert advice.term.credits == 12


@pytest.mark.parametrize(
    "reduced",
    [
        lambda grades: grades.iloc[:0],
        lambda grades: grades.iloc[:1],
        lambda grades: grades[grades.student_id == 0],
        lambda grades: grades[grades.term == "2026-1"],
        lambda grades: grades[grades.term == "2024-1"],
        lambda grades: grades[grades.student_id < 30].assign(program=lambda g: g.student_id % 9),
        lambda grades: grades.assign(grade=grades.grade * 0 + 80),
        lambda grades: grades.assign(grade=np.nan, outcome="passed"),
        lambda grades: grades.assign(credits=0),
        lambda grades: grades[grades.course_id.str.startswith("E")],
        lambda grades: grades.groupby(["student_id", "term"]).head(1),
    ],
    ids=[
        "empty", "one grade", "one student", "only enrolments", "one term", "tiny programmes",
        "all marks alike", "no marks", "no credits", "no core", "one course a term",
    ],
)  # fmt: skip
@pytest.mark.slow
def test_thin_records_give_a_result_and_no_error(world, reduced):
    university = university_from(reduced(world.grades[world.grades.student_id < 140]))
    trained = train_electives(university, method="nonlinear")
    published = trained.models, trained.effects, read_facts(trained.university)
    assert DOCUMENT.validate_json(DOCUMENT.dump_json(published, exclude_defaults=True)) == published
    assert set(trained.positions) == set(university.students.index[university.students.active])
    for student in list(trained.positions)[:5]:
        advice = advice_for(trained, student)
        assert advice.bundles or advice.problem
