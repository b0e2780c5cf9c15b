import numpy as np

from benchmarks.support.universities import university_from
from engine.academic.codes import final_codes
from tests.engine.academic.tables import sitting, table, together


def categories(university, program=""):
    rows = university.curriculum[university.curriculum.program == program]
    return rows.set_index("course_id").category.to_dict()


def two_cohorts():
    return together(
        sitting("2024-1", 20, "FIRST"),
        sitting("2024-2", 8, "OPTION"),
        sitting("2024-2", 20, "SECOND"),
        sitting("2025-1", 20, "THIRD"),
        sitting("2025-1", 60, "FIRST", first=20),
    )


def test_a_course_is_core_when_most_who_got_that_far_took_it():
    university = university_from(two_cohorts())
    assert categories(university) == {
        "FIRST": "core", "SECOND": "core", "THIRD": "core", "OPTION": "elective",
    }  # fmt: skip
    assert university.rank_basis == {"": "inferred"}
    assert university.curriculum.set_index("course_id").usual_term["THIRD"] == 2
    assert set(university.students.cohort) == {"2024", "2025"}


def test_the_operator_s_core_replaces_the_inferred_one():
    university = university_from(two_cohorts(), core={"": ("OPTION",)})
    assert [c for c, kind in categories(university).items() if kind == "core"] == ["OPTION"]
    assert university.rank_basis == {"": "given"}


def scattered(sizes):
    starts = np.cumsum([0, *sizes[:-1]])
    rows = [
        sitting("2025-1", n, f"C{i}", first=at)
        for i, (n, at) in enumerate(zip(sizes, starts, strict=True))
    ]
    return university_from(together(*rows))


def test_without_a_clear_core_ranks_use_the_commonest_courses():
    university = scattered([20, 20, *[3] * 10])
    assert university.rank_basis == {"": "common"}
    assert {c for c, kind in categories(university).items() if kind == "core"} == {"C0", "C1"}


def test_where_no_course_stands_out_ranks_use_all():
    university = scattered([5] * 10)
    assert university.rank_basis == {"": "all"}
    assert university.standing.core_average.eq(70).all()


def test_another_programme_s_core_is_free_whether_given_or_inferred():
    grades = together(
        sitting("2025-1", 10, "CS1", program="CS"),
        sitting("2025-1", 10, "LAW1", first=10, program="LAW"),
        sitting("2025-1", 2, "CS1", first=10, program="LAW"),
    )
    owned = table("course_id,program,category\nCS1,CS,core\nLAW1,LAW,core")
    for courses in (None, owned, owned.drop(columns="program")):
        university = university_from(grades, courses=courses)
        assert categories(university, "LAW") == {"LAW1": "core", "CS1": "free"}
        assert categories(university, "CS") == {"CS1": "core"}


def test_a_new_elective_is_in_its_programme_before_anyone_takes_it():
    courses = table("course_id,program,category\nNEW,CS,elective")
    university = university_from(sitting("2025-1", 5, program="CS"), courses=courses)
    assert categories(university, "CS")["NEW"] == "elective"


def test_same_as_chains_end_in_one_code_even_in_a_circle():
    courses = table("course_id,same_as\nC,B\nB,A\nY,X\nX,Y\nZ,Z")
    assert final_codes(courses) == {"C": "A", "B": "A", "Y": "X"}


def test_prerequisites_follow_a_renumbering():
    courses = table("course_id,same_as,prerequisites\nCS 1,A,\nA,,\nB,,\nC,,CS 10 and (CS 1 or B)")
    university = university_from(sitting("2025-1", 1), courses=courses)
    assert university.needs["C"].prerequisites == ("A", "B")


def test_only_a_code_that_took_over_from_its_namesake_replaces_it():
    grades = together(
        sitting("2024-1", 3, "OLD", course_title="Logic"),
        sitting("2025-1", 3, "NEW", course_title="logic"),
        *(sitting(term, 3, "S1", course_title="Seminar") for term in ("2024-1", "2025-2")),
        sitting("2024-2", 3, "S2", course_title="Seminar"),
    )
    replaces = university_from(grades).courses.replaces
    assert replaces[replaces.map(bool)].to_dict() == {"NEW": ("OLD",)}


def test_graduates_and_leavers_are_not_active():
    grades = together(
        sitting("2024-1", 10, "A"),
        sitting("2024-2", 10, "B"),
        sitting("2024-2", 10, "A", first=10),
        sitting("2025-1", 9, "B", None, first=10),
    )
    students = table("student_id,status\ns10,left\ns0,active\nnewcomer,")
    active = university_from(grades, students=students).students.active
    assert set(active.index[active]) == {"s0", "newcomer", *(f"s{n}" for n in range(11, 20))}
