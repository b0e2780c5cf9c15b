import numpy as np
import pandas as pd
import pytest

from benchmarks.support.universities import university_from
from engine.electives.evaluation import evaluate_rank_models, winning_form
from engine.planning.classmates import rank_paths
from engine.planning.documents import change_at
from engine.planning.history import histories, numbered


def synthetic(cohorts, size, seed=0):
    """One core course a term, beside three others that show a student's ability as well."""
    random, rows = np.random.default_rng(seed), []
    for cohort in range(cohorts):
        for student in range(size):
            ability = random.normal(75, 6)
            for step in range(2 * min(3, cohorts - cohort)):
                term = f"{2015 + cohort + step // 2}-{step % 2 + 1}"
                for course in "CXYZ":
                    mark = np.clip(ability + random.normal(0, 7), 0, 100)
                    category = "core" if course == "C" else "general"
                    rows.append((f"{cohort}-{student}", term, f"{course}{step}", mark, category))
    return pd.DataFrame(rows, columns=["student_id", "term", "course_id", "grade", "category"])


def history_of(university):
    return next(histories(university, numbered(university)))


def test_of_two_level_students_the_one_with_better_other_marks_is_expected_to_climb():
    grades = synthetic(2, 30)
    for student, others in (("1-0", 95), ("1-1", 60)):
        own = grades.student_id == student
        grades.loc[own, "grade"] = np.where(grades.category[own] == "core", 75, others)
    university = university_from(grades)
    paths = rank_paths(history_of(university))
    able, weak = (paths[university.students.index.get_loc(id_)] for id_ in ("1-0", "1-1"))
    assert change_at(able, 0.5) > change_at(able, 0.2) > 0 > change_at(weak, 0.5)


def test_it_wins_on_later_years_where_other_marks_tell_of_ability():
    university = university_from(synthetic(6, 60))
    scores = {score.method: score for score in evaluate_rank_models(university).scores}
    ours = scores.pop("classmates")
    assert ours.rmse < 0.97 * min(score.rmse for score in scores.values())
    assert 0.72 < ours.coverage < 0.88
    assert winning_form([history_of(university)], 0) == "classmates"


@pytest.mark.parametrize(("share", "change"), [(0, 0), (0.4, 3.5), (0.9, 6), (1, 6)])
def test_a_path_is_read_between_its_points(share, change):
    assert change_at((0, 1, 3, 4, 5, 6), share) == pytest.approx(change)
