"""What every forecaster must do, and the baselines' arithmetic."""

import numpy as np
import pandas as pd
import pytest

from engine.forecast.methods.baselines import Effects, OwnMean
from engine.forecast.methods.protocol import History
from engine.forecast.methods.replay import FORECASTERS
from engine.forecast.timeline import COLUMNS, timeline_of
from tests.engine.builders import PERCENT, university_from
from tests.engine.forecast.samples import transcripts

EVERY = {name: make(0) for name, make in FORECASTERS.items()}
NO_ACTIVITY = pd.DataFrame({"student_id": [], "order": []})


@pytest.fixture(scope="module")
def last_term():
    timeline = timeline_of(university_from(transcripts(12)))
    rows = timeline.forecast_at(timeline.now - 1)
    return timeline.before(timeline.now - 1), rows.loc[rows.course_id == "C2a", COLUMNS]


@pytest.mark.parametrize("name", EVERY)
def test_answers_follow_the_order_of_the_questions(name, last_term):
    history, rows = last_term
    asked = rows.drop(columns="grade").reset_index(drop=True)
    forwards = EVERY[name].forecast(history, asked)
    backwards = EVERY[name].forecast(history, asked[::-1].reset_index(drop=True))
    assert len(forwards) == len(asked)
    np.testing.assert_allclose(forwards, backwards[::-1])


@pytest.mark.parametrize("name", EVERY)
def test_no_history_gives_no_guess(name, last_term):
    history, rows = last_term
    empty = History(PERCENT, history.marks.iloc[:0], history.activity)
    assert np.isnan(EVERY[name].forecast(empty, rows.drop(columns="grade"))).all()


@pytest.mark.parametrize("name", EVERY)
def test_a_stranger_in_a_new_course_gets_an_ordinary_mark_or_none(name, last_term):
    history, rows = last_term
    stranger = rows.iloc[:1].drop(columns="grade").assign(student_id="new", course_id="NEW")
    (mark,) = EVERY[name].forecast(history, stranger)
    assert 60 < mark < 85 if name == "effects" else np.isnan(mark)


def test_the_baselines_on_a_worked_example():
    """The mean is 70; a is 10 above it twice, +20/(2+3), and X 5 above ten times, +50/(10+5)."""
    rows = [("a", "X", 85), ("a", "Y", 75), ("b", "X", 65), ("b", "Y", 55)]
    rows = [(student + copy, *rest) for student, *rest in rows for copy in ("", *"2345")]
    marks = pd.DataFrame(rows, columns=["student_id", "course_id", "grade"])
    history = History(PERCENT, marks, NO_ACTIVITY)
    asked = pd.DataFrame({"student_id": ["a", "b", "new"], "course_id": ["X", "NEW", "Y"]})
    assert Effects().forecast(history, asked) == pytest.approx([74 + 10 / 3, 66, 70 - 10 / 3])
    np.testing.assert_allclose(OwnMean().forecast(history, asked), [80, 60, np.nan])
