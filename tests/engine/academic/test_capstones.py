import numpy as np
import pandas as pd
import pytest

from benchmarks.support.universities import university_from
from engine.electives.train import train_electives


def degrees(last_course, title=""):
    """Six terms of core and options. Most need up to three more, and a third drop out."""
    rng, rows = np.random.default_rng(0), []
    for student in range(420):
        began, delay = 2 * (student % 7), rng.integers(4)
        courses = [(term, f"C{term}{n}", "") for term in range(6) for n in range(3)]
        courses += [(term, f"OPTION{rng.integers(12)}", "") for term in range(3, 6 + delay)]
        if rng.random() < 1 / 3:
            courses = courses[: rng.integers(3, 13)]
        else:
            courses.append((5 + delay, last_course(student), title))
        rows += [
            (student, f"{2015 + (began + term) // 2}-{term % 2 + 1}", course, name, 70)
            for term, course, name in courses
            if began + term < 14
        ]
    columns = ["student_id", "term", "course_id", "course_title", "grade"]
    return pd.DataFrame(rows, columns=columns)


def electives(grades, **more):
    return set(train_electives(university_from(grades, **more)).programs[""].electives)


OPTIONS = {f"OPTION{number}" for number in range(12)}


def with_slow_students(grades):
    """A third of the students are still at their options, years late, with no thesis yet."""
    slow = grades.student_id % 3 == 0
    last = grades[slow & (grades.course_id == "END")].assign(term="2021-2", course_id="OPTION0")
    return pd.concat([grades[~slow | (grades.course_id != "END")], last])


def test_what_all_take_at_the_end_is_no_elective_though_they_get_there_in_different_terms():
    grades = with_slow_students(degrees(lambda _: "END"))
    assert electives(grades) == OPTIONS
    curriculum = university_from(grades).curriculum.set_index("course_id")
    assert curriculum.category["END"] == "general"


@pytest.mark.parametrize("title", ["Bachelor's Thesis", "毕业设计", "畢業專題"])
@pytest.mark.slow
def test_each_track_may_have_a_thesis_of_its_own(title):
    assert electives(degrees(lambda student: f"END{student % 3}", title)) == OPTIONS


def test_a_choice_among_last_courses_stays_a_choice():
    found = electives(degrees(lambda student: f"END{student % 3}", "Organic Synthesis"))
    assert found == OPTIONS | {"END0", "END1", "END2"}


def test_a_stated_category_stands():
    courses = pd.DataFrame([{"course_id": "END", "category": "elective"}])
    assert "END" in electives(degrees(lambda _: "END", "Thesis"), courses=courses)
