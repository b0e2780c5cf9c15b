import numpy as np
import pytest

from benchmarks.support.coursework_worlds import tidy
from engine.coursework.gradebook import gradebooks
from engine.coursework.replay import known_by
from engine.coursework.states import marking
from engine.coursework.work import STATES

NOW, BLANK = 1000.0, np.nan


def book_of(rows, **shared):
    [book] = gradebooks(tidy(rows, term="2026-1", course_id="C", **shared))
    return book


def states(scores, **columns):
    rows = {"student_id": list("abcde")[: len(scores)], "item": "Quiz", "score": scores, **columns}
    return " ".join(STATES[each] for each in marking(book_of(rows), NOW).state[:, 0])


def one_student(items, **columns):
    return marking(book_of({"student_id": "a", "item": items, "score": 5.0, **columns}), NOW)


@pytest.mark.parametrize(
    ("scores", "columns", "expected"),
    [
        ([7, 0, BLANK], {}, "marked marked missing"),
        ([7, BLANK], {}, "marked pending"),
        ([0, 0, BLANK], {}, "pending pending pending"),
        ([7, 8, BLANK], {"due": NOW + 1}, "marked marked pending"),
        ([7, BLANK, BLANK], {"due": NOW - 1}, "marked missing missing"),
        ([BLANK, BLANK], {"due": NOW - 1}, "pending pending"),
        ([7, BLANK, BLANK], {"due": [NOW - 1, NOW - 1, NOW + 1]}, "marked missing pending"),
        ([7, 8, BLANK], {"mark": ["", "", "submitted"]}, "marked marked pending"),
        (
            [7, 8, BLANK, BLANK, BLANK],
            {"mark": ["", "", "excused", "excused", ""]},
            "marked marked excused excused missing",
        ),
    ],
)
def test_states(scores, columns, expected):
    assert states(scores, **columns) == expected


def test_an_absent_row_is_a_blank():
    rows = {"student_id": list("abcab"), "item": list("11122"), "score": 5.0}
    assert STATES[marking(book_of(rows), NOW).state[2, 1]] == "missing"


@pytest.mark.parametrize(
    ("written", "weights", "guessed"),
    [
        ([20, 30, 50], [0.2, 0.3, 0.5], False),
        ([0.2, 0.3, 0.5], [0.2, 0.3, 0.5], False),
        ([40, 60, 100], [0.2, 0.3, 0.5], False),
        ([BLANK, 40, 60], [0, 0.4, 0.6], False),
        ([10, 0, 30], [0.1, 0, 0.3], False),
        ([BLANK, BLANK, 60], [0.1, 0.3, 0.6], True),
        ([BLANK] * 3, [0.1, 0.3, 0.6], True),
        ([0, 0, 0], [0.1, 0.3, 0.6], True),
    ],
)
def test_weights(written, weights, guessed):
    marks = one_student(list("xyz"), weight=written, max_score=[10, 30, 60])
    assert (marks.weights.tolist(), marks.guessed) == (pytest.approx(weights), guessed)


def test_points_alone_never_pass_for_the_whole_course():
    assert one_student(list("xyz"), weight=[0, BLANK, BLANK]).listed < 0.5
    assert one_student(list("xyz"), weight=[0, 40, 60]).listed == 1


def test_a_maximum_is_guessed_from_the_scores():
    marks = one_student(list("wxyz"), score=[8.5, 87, 143, BLANK])
    assert marks.out_of[0].tolist() == [10, 100, 150, 150]


def test_a_lecture_and_a_lab_make_one_gradebook():
    rows = {"student_id": list("aabb"), "section": ["L", "B1", "L", "B2"], "score": 5.0}
    frame = tidy(rows | {"item": ["Exam", "Lab"] * 2}, term="2026-1", course_id="OLD")
    found = [(b.course_id, b.students, b.items) for b in gradebooks(frame, {"OLD": "C"})]
    assert sorted(found) == [("C", [id_], ["Exam", "Lab"]) for id_ in "ab"]


@pytest.mark.parametrize(
    ("items", "columns", "known"),
    [
        (["Q1", "Lab 1", "Q2", "Lab 2"], {}, ["Q1", "Lab 1"]),
        (["Q1", "Q2", "Lab 1", "Lab 2"], {}, ["Q1", "Lab 1"]),
        (["Attendance", "Essay", "Talk", "Exam"], {}, ["Essay", "Talk"]),
        (["Q1", "Q2", "Essay", "Exam"], {"due": [3, 4, 1, 2]}, ["Essay", "Exam"]),
    ],
)
def test_a_finished_gradebook_is_wound_back_in_the_order_of_time(items, columns, known):
    marks = one_student(items, weight=25, **columns)
    assert np.array(marks.book.items)[known_by(marks, 0.5)].tolist() == known
