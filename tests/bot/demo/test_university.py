import tomllib

import pandas as pd
import pytest

from bot.demo.design import STUDY, TINY
from bot.demo.showcase import pick_people, write_demo
from bot.demo.university import generate


@pytest.fixture(scope="module")
def university():
    return generate(STUDY, programs=1)


def first_marks(university):
    grades = university.grades.drop_duplicates(["student_id", "course_id"])
    return grades.assign(mark=pd.to_numeric(grades["grade"], errors="coerce"))


def gain_after_electives(university):
    """By kind of elective: its takers' core marks after it, less those before."""
    marks = first_marks(university)
    core = marks[marks["category"] == "core"]
    core = core.assign(mark=core["mark"] - core.groupby("course_id")["mark"].transform("mean"))
    taken = marks.merge(university.truth.electives)[["student_id", "term", "kind"]]
    pairs = taken.merge(core, on="student_id", suffixes=("_taken", ""))
    after = pairs["term"] > pairs["term_taken"]
    means = pairs.groupby([after, "kind", "student_id", "term_taken"])["mark"].mean()
    gain = (means[True] - means[False]).groupby("kind").mean()
    return gain - gain["popular"]


def test_a_seed_fixes_the_university():
    assert generate(TINY, seed=1).grades.equals(generate(TINY, seed=1).grades)
    assert not generate(TINY, seed=1).grades.equals(generate(TINY, seed=2).grades)


def test_transcripts_hold_fails_retakes_withdrawals_leavers_and_newcomers(university):
    grades = university.grades
    assert 0.06 < (pd.to_numeric(grades["grade"], errors="coerce") < 60).mean() < 0.14
    assert grades.duplicated(["student_id", "course_id"]).any()
    assert not grades.duplicated(["student_id", "course_id", "term"]).any()
    assert (grades["grade"] == "W").any()
    assert set(university.roster["student_id"]) - set(grades["student_id"])
    active = university.students.query("status == 'active'")["student_id"]
    assert set(university.roster["student_id"]) <= set(active)
    assert set(university.students["status"]) == {"active", "graduated", "withdrawn"}


def test_every_enrolment_is_in_an_offered_section(university):
    keys = ["term", "course_id", "section", "teacher_id"]
    seats = pd.concat([university.grades, university.roster])[keys]
    assert len(seats.merge(university.offerings[keys].drop_duplicates())) == len(seats)
    assert university.coming_term in set(university.offerings["term"])


def test_every_elective_has_takers(university):
    takers = university.grades["course_id"].value_counts()
    assert takers.reindex(university.truth.electives["course_id"], fill_value=0).min() >= 30


def test_only_helpful_and_harmful_electives_move_later_core_marks(university):
    gain = gain_after_electives(university)
    assert gain["helpful"] > gain["able"] + 1.5 > gain["harmful"] + 3
    without = generate(STUDY, programs=1, effect=0)
    assert (without.truth.electives["effect"] == 0).all()
    assert gain_after_electives(without)[["helpful", "harmful", "able"]].abs().max() < 0.7


def test_selection_sends_able_students_to_certain_electives(university):
    def ability_of_takers(made):
        taken = made.grades.merge(made.truth.electives).merge(made.truth.students)
        return taken.query("kind == 'able'")["ability"].mean()

    assert ability_of_takers(university) > 4
    assert ability_of_takers(generate(STUDY, programs=1, selection=0)) < 2


def test_planted_links_stand_out_from_shared_aptitudes(university):
    marks = first_marks(university).pivot(index="student_id", columns="course_id", values="mark")
    marks -= marks.mean()
    adjusted = marks.sub(marks.mean(axis=1), axis=0).corr(min_periods=300).stack()
    related = university.truth.related.set_index(["earlier", "later"]).assign(r=adjusted).dropna()
    links = related.query("relation == 'link'")
    assert links["r"].min() > 0.25 > related.query("relation == 'subject'")["r"].max()
    assert set(links["official"]) == {True, False}


def test_further_programmes_have_their_own_courses_and_people():
    made = generate(TINY, programs=5)
    assert made.students["program"].nunique() == 5
    assert made.courses["course_title"].is_unique
    assert made.students["student_id"].is_unique and made.staff["staff_id"].is_unique


def test_chinese_changes_names_and_no_grades():
    chinese = generate(TINY, chinese=True)
    assert chinese.grades.equals(generate(TINY).grades)
    assert "线性代数" in set(chinese.courses["course_title"])
    assert not any(name.isascii() for name in chinese.students["name"])


def test_the_demo_folder_says_that_it_is_synthetic(tmp_path):
    config = tomllib.loads(write_demo(generate(TINY), tmp_path).read_text(encoding="utf-8"))
    assert config["university"]["synthetic"] is True
    assert (tmp_path / config["sources"]["paths"][0] / "grades.csv").exists()


def test_the_demo_s_teacher_and_advisor_know_its_student(university):
    student, first_year, teacher, advisor = (p.person_id for p in pick_people(university))
    assert teacher in set(university.roster.query("student_id == @student")["teacher_id"])
    assert university.students.set_index("student_id").at[student, "advisor_id"] == advisor
    assert first_year not in set(university.grades["student_id"])
