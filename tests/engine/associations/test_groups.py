import numpy as np
import pandas as pd
import pytest

from engine.associations import groups
from engine.associations.names import name_groups
from engine.associations.som import som_clusters
from tests.engine.associations.samples import Cohort, grades_of, trained


@pytest.mark.parametrize("count", [3, 5, 7])
def test_the_silhouette_picks_the_true_number_of_clusters(count):
    truth = np.repeat(np.arange(count), 5)
    points = np.eye(count)[truth] + np.random.default_rng(0).normal(0, 0.08, (len(truth), count))
    labels = som_clusters(points, seed=0)
    assert len(set(labels)) == len(set(zip(labels, truth, strict=True))) == count


def test_courses_group_by_subject_rather_than_by_term():
    cohort = Cohort(fillers=0)
    form, titles = [0.6 * cohort.noise() for _ in range(4)], {}
    for subject in ("Algebra", "Poetry", "Welding"):
        aptitude = 0.6 * cohort.noise()
        for term in range(4):
            cohort.add(f"{subject}{term}", term, aptitude + form[term])
            titles[f"{subject}{term}"] = f"{subject} {term + 1}"
    found = trained(
        cohort.grades, pd.DataFrame({"course_id": list(titles), "course_title": titles.values()})
    )
    assert {group.name: {course[:-1] for course in group.courses} for group in found.groups} == {
        subject: {subject} for subject in ("Algebra", "Poetry", "Welding")
    }
    assert found.courses == tuple(course for group in found.groups for course in group.courses)


def test_the_heat_map_is_pearson_where_ten_students_took_both():
    a, b, c = np.random.default_rng(0).integers(50, 100, (3, 20)).astype(float)
    b[12:], c[:3], rare = np.nan, np.nan, a[:9]
    found = trained(grades_of({"A": (0, a), "B": (0, b), "C": (1, c), "RARE": (1, rare)}))
    heat = pd.DataFrame(found.correlations, found.courses, found.courses, dtype=object)
    assert sorted(found.courses) == ["A", "B", "C"]
    assert heat["A"]["B"] == heat["B"]["A"] == round(np.corrcoef(a[:12], b[:12])[0, 1], 3)
    assert heat["B"]["C"] is None  # nine took both


def test_the_heat_map_keeps_the_most_taken_courses(monkeypatch):
    monkeypatch.setattr(groups, "MOST_COURSES", 2)
    marks = np.arange(60.0, 90)
    grades = grades_of({"A": (0, marks[:15]), "B": (0, marks), "C": (1, marks[:20])})
    assert sorted(trained(grades).courses) == ["B", "C"]


@pytest.mark.parametrize(
    ("titles", "name"),
    [
        (["Calculus I", "Statistics", "Calculus II"], "Calculus · Statistics"),
        (["Ethics", "Organic Chemistry", "Physical Chemistry"], "Organic Chemistry · Ethics"),
        (["高等数学（一）", "高等数学（二）", "线性代数"], "高等数学 · 线性代数"),
        (["Cálculo I", "Álgebra"], "Cálculo I · Álgebra"),
        (["CS101", "CS102", "CS103"], "CS101 · CS102"),
        (["5"], "5"),
    ],
)
def test_a_name_is_made_of_the_titles_that_stand_for_the_group(titles, name):
    assert name_groups([titles, ["World History"]]) == [name, "World History"]
