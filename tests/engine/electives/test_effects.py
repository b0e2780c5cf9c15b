import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from statsmodels.regression.linear_model import GLS, OLS

from benchmarks.support.elective_worlds import Forces, simulate
from engine.electives.effects import estimate_effects, judge, shrunk
from engine.electives.evidence import Evidence
from engine.electives.marks import STAGES, Covariance, Marks, Regression
from engine.electives.thesis.panel import elective_features
from engine.planning.history import histories, numbered


def effects_of(world):
    university = world.university()
    (history,) = histories(university, numbered(university))
    found = estimate_effects(history, elective_features(history))
    found = found.set_axis(university.courses.index[found.index])
    return world.truth.rename(columns={"effect": "truth"}).join(found, on="course_id")


@pytest.fixture(scope="module")
def world():
    return simulate(Forces(effect=3, harmful=2, one_season=True))


@pytest.fixture(scope="module")
def found(world):
    return effects_of(world)


def test_true_effects_are_recovered(found):
    assert found.verdict[found.truth > 0].tolist() == ["helps"] * 5
    assert found.verdict[found.truth < 0].tolist() == ["hurts"] * 2
    assert found.effect[found.truth > 0].mean() == pytest.approx(3, abs=0.5)
    assert found.truth.between(found.low, found.high).mean() >= 0.9


def test_ability_luck_leniency_and_popularity_earn_nothing(found):
    assert set(found.verdict[found.truth == 0]) == {"no_evidence"}


def test_the_placebo_catches_electives_chosen_after_luck(found):
    assert (found.placebo[found.kind.isin(["lucky", "unlucky"])] < 0.01).all()
    assert found.placebo[found.kind == "plain"].median() > 0.1


@pytest.mark.parametrize(
    "forces",
    [
        Forces(effect=0, kinds=("able",) * 6, fanning=0.8),
        Forces(effect=0, kinds=("unlucky", "low_average") * 3, form=5, skipping=0.3),
        Forces(effect=0, kinds=("rising",) * 6, slopes=1),
    ],
    ids=["later courses spread students out", "regression to the mean", "own trajectories"],
)
@pytest.mark.slow
def test_traps_that_fool_a_before_and_after_comparison(forces):
    assert "helps" not in set(effects_of(simulate(forces)).verdict)


def test_a_lone_elective_is_judged_against_not_taking_it():
    forces = Forces(600, 3, 0, (), ("plain",), 1, (0, 0, 0, 1, 0, 0, 0, 0), skipping=0.5)
    (found,) = effects_of(simulate(forces)).itertuples()
    assert (found.verdict, found.low < 3 < found.high) == ("helps", True)


def test_an_electives_own_marks_and_retakes_change_nothing(world, found):
    grades = world.grades.sort_values("term", kind="stable")
    beside = grades.course_id.str.startswith("E") | grades.duplicated(["student_id", "course_id"])
    raised = grades.assign(grade=grades.grade.mask(beside & grades.grade.notna(), 100))
    again = effects_of(type(world)(**vars(world) | {"grades": raised}))
    assert again.low.tolist() == pytest.approx(found.low.tolist())


@pytest.mark.filterwarnings("ignore:invalid value")  # statsmodels, on the dummies' own errors
@pytest.mark.parametrize("within", [True, False])
def test_the_regression_agrees_with_statsmodels(within):
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([range(40), range(4), range(2)])
    rows = index.to_frame(False, ["student", "order", "course"]).sample(frac=0.85, random_state=0)
    marks = Marks(rows.assign(study_term=rows.order, load=2))
    design = (rng.random((len(marks.slots), 2)) < 0.4).astype(float)
    values = rng.normal(size=len(rows)) + rng.normal(size=40)[rows.student]
    dummies = np.column_stack([design[marks.slot], pd.get_dummies(marks.sitting)]).astype(float)
    if within:
        covariance = Covariance(1, 0, np.zeros((STAGES, STAGES)))
        inputs = np.column_stack([dummies, pd.get_dummies(rows.student, drop_first=True)])
        clusters = {"groups": rows.student, "use_correction": False}
        expected = OLS(values, inputs).fit(cov_type="cluster", cov_kwds=clusters)
    else:
        covariance = Covariance(1, 0.5, np.full((STAGES, STAGES), 2.0))
        students = rows.student.to_numpy()
        sigma = 2 * np.equal.outer(students, students) + np.equal.outer(marks.slot, marks.slot) / 2
        expected = GLS(values, dummies, sigma + np.eye(len(rows))).fit()

    ours = Regression(marks, values, sparse.csr_array(design), covariance, within=within)
    inverse = np.linalg.inv(ours.information)
    weights = inverse @ ours.score
    assert weights == pytest.approx(np.asarray(expected.params)[:2], abs=2e-3)
    variance = ours.clustered_variance(weights, inverse) if within else np.diag(inverse)
    errors = np.asarray(expected.bse)[:2] / (1 if within else expected.scale**0.5)
    assert np.sqrt(variance) == pytest.approx(errors, rel=0.01)


def verdicts(first, second, placebo=0.0):
    size = len(first)
    takers, errors = pd.Series(10_000, range(size)), np.ones((2, size))
    estimates, placebos = np.array([first, second]), np.full(size, placebo)
    evidence = Evidence(takers, np.arange(size), estimates, errors, placebos, 10)
    return judge(evidence, np.zeros((size, 3)), np.ones(size, dtype=bool))


def test_a_verdict_needs_both_readings_and_the_interval_covers_both():
    table = verdicts([5, 5, -5], [4, 1, -4])
    assert table.verdict.tolist() == ["helps", "no_evidence", "hurts"]
    assert (table.low[0], table.high[0]) == pytest.approx((4 - 1.96, 5 + 1.96), abs=0.01)


def test_what_chance_gives_among_many_electives_is_no_evidence():
    assert verdicts([2.3], [2.3]).verdict[0] == "helps"
    assert verdicts(*[[2.3] + [0] * 19] * 2).verdict[0] == "no_evidence"


@pytest.mark.parametrize(
    ("placebo", "verdict"),
    [(1, "helps"), (2, "no_evidence"), (-2, "no_evidence"), (np.nan, "no_evidence")],
)
def test_without_a_clean_placebo_it_takes_stronger_evidence(placebo, verdict):
    # Among 20, a score of 2.7 (p = 0.0035) passes at a rate of 10%, but not at 5%.
    assert verdicts(*[[2.7] + [0] * 19] * 2, placebo).verdict[0] == verdict
    assert verdicts(*[[3.0] + [0] * 19] * 2, placebo).verdict[0] == "helps"


def test_an_uncertain_estimate_moves_towards_what_its_features_predict():
    flow = np.arange(12.0)
    estimate, error = np.where(flow == 5, 6.0, flow / 2), np.where(flow == 5, 5.0, 0.1)
    found = shrunk(estimate, error, np.column_stack([flow, flow % 2, flow % 3]))
    assert found == pytest.approx(flow / 2, abs=0.05)
