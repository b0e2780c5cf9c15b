"""What every forecaster must do, and the baselines' arithmetic."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.support.universities import PERCENT, university_from
from engine.forecast.methods.baselines import Effects, OwnMean
from engine.forecast.methods.listing import METHODS
from engine.forecast.methods.replay import replay_of
from engine.forecast.protocol import History
from engine.forecast.timeline import timeline_of
from tests.engine.forecast.samples import transcripts

NO_ACTIVITY = pd.DataFrame({"student_id": [], "order": []})


def last_term(name, grades):
    """Its marks and their forecasts, by student and course."""
    timeline = timeline_of(university_from(grades))
    made = replay_of(name, timeline, 0).estimates([timeline.now - 1])
    return timeline.sittings.join(made, how="inner").set_index(["student_id", "course_id"])


@pytest.fixture(scope="module")
def grades():
    grades = transcripts(12)
    stranger = grades.iloc[-1:].assign(student_id="new", course_id="NEW", term=grades.term.max())
    is_asked = (grades.term < grades.term.max()) | (grades.course_id == "C2a")
    return pd.concat([grades[is_asked], stranger], ignore_index=True)


@pytest.fixture(scope="module", params=METHODS)
def made(request, grades):
    return request.param, last_term(request.param, grades)


def test_every_sitting_gets_a_mark_on_the_scale_and_a_spread(made, grades):
    _, rows = made
    assert len(rows) == (grades.term == grades.term.max()).sum()
    assert rows.forecast.between(0, 100).all() and (rows.spread > 0).all()
    assert np.isfinite(rows.danger).all()


def test_neither_the_terms_own_marks_nor_the_order_of_rows_changes_a_forecast(made, grades):
    name, rows = made
    others = grades.assign(grade=grades.grade.mask(grades.term == grades.term.max(), 5.0))
    again = last_term(name, others.sample(frac=1, random_state=0))
    pd.testing.assert_series_equal(again.forecast, rows.forecast)


def test_a_stranger_in_a_new_course_gets_an_ordinary_mark_and_a_wide_spread(made):
    _, rows = made
    stranger = rows.loc["new", "NEW"]
    assert 60 < stranger.forecast < 85
    assert stranger.thin and stranger.spread >= rows.spread.median()


def test_no_method_is_far_worse_than_the_mean_of_all_marks(made, grades):
    _, rows = made
    plain = grades.grade[grades.term < grades.term.max()].mean()
    assert ((rows.forecast - rows.grade) ** 2).mean() < 1.5 * ((plain - rows.grade) ** 2).mean()


def test_the_baselines_on_a_worked_example():
    """The mean is 70; a is 10 above it twice, +20/(2+3), and X 5 above ten times, +50/(10+5)."""
    rows = [("a", "X", 85), ("a", "Y", 75), ("b", "X", 65), ("b", "Y", 55)]
    rows = [(student + copy, *rest) for student, *rest in rows for copy in ("", *"2345")]
    marks = pd.DataFrame(rows, columns=["student_id", "course_id", "grade"])
    history = History(PERCENT, marks, NO_ACTIVITY)
    asked = pd.DataFrame({"student_id": ["a", "b", "new"], "course_id": ["X", "NEW", "Y"]})
    assert Effects().forecast(history, asked) == pytest.approx([74 + 10 / 3, 66, 70 - 10 / 3])
    np.testing.assert_allclose(OwnMean().forecast(history, asked), [80, 60, np.nan])
