"""SPCA's choice of inputs: course clusters, rules, coursework and listed activity columns."""

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.associations.apriori import frequent_sets
from engine.associations.som import som_clusters, vectors_from
from engine.forecast.activity import amounts_in, is_given
from engine.forecast.methods.course_table import FEWEST_STUDENTS, CourseTable
from engine.forecast.protocol import History
from engine.scale import BANDS, Scale

MIN_SUPPORT = 0.2
MIN_CONFIDENCE = 0.6
LONGEST_ANTECEDENT = 2
FEWEST_WITH_VALUE = 10  # students, for a value of a text column to become an input


def bands_of(scale: Scale, grades: Floats) -> Ints:
    """Positions in BANDS, and -1 for a gap."""
    bands = (grades[..., None] < np.array(scale.band_floors)).sum(axis=-1)
    return np.where(np.isnan(grades), -1, bands)


def cluster_courses(grade: pd.DataFrame, seed: int) -> pd.Series:
    """Points that lie as far apart as the courses' standardised marks do, gaps or none."""
    correlations = grade.corr(min_periods=FEWEST_STUDENTS).fillna(0).to_numpy(copy=True)
    np.fill_diagonal(correlations, 1)
    return pd.Series(som_clusters(vectors_from(correlations), seed), grade.columns)


def antecedent_courses(scale: Scale, table: CourseTable) -> set[str]:
    """The earlier courses in rules that end in this one, at the paper's fixed thresholds."""
    earlier = bands_of(scale, table.earlier.to_numpy(np.float64))
    target = bands_of(scale, table.grade.to_numpy(np.float64))
    baskets = (earlier[:, :, None] == np.arange(len(BANDS))).reshape(len(target), -1)
    least = int(np.ceil(MIN_SUPPORT * len(target) - 1e-9))
    found = set()
    for band in np.unique(target):
        in_band = target == band
        for items, hits in frequent_sets(baskets[in_band], least, LONGEST_ANTECEDENT).items():
            confidence = hits / baskets[:, items].all(axis=1).sum()
            if confidence >= MIN_CONFIDENCE and confidence > in_band.mean():
                found |= {table.earlier.columns[item // len(BANDS)] for item in items}
    return found


class Activity:
    """Each column's mean over a student's earlier terms. Text becomes a column per value."""

    def __init__(self, activity: pd.DataFrame) -> None:
        keys = ["student_id", "order"]
        columns: dict[str, pd.Series] = {}
        for name, values in activity.drop(columns=keys).items():
            columns |= _as_numbers(name, values, activity["student_id"])
        self.columns = list(columns)
        rows = activity[keys].assign(**columns).astype({"student_id": "str", "order": "int64"})
        rows = rows.sort_values("order", kind="stable")
        values, student = rows[self.columns], rows["student_id"]
        means = (
            values.fillna(0).groupby(student).cumsum() / values.notna().groupby(student).cumsum()
        )
        self._running = pd.concat([rows[keys], means], axis=1)

    def before(self, students: pd.Index, orders: pd.Series) -> pd.DataFrame:
        wanted = pd.DataFrame({"student_id": students.astype("str"), "order": orders.to_numpy(int)})
        wanted = wanted.sort_values("order", kind="stable")
        found = pd.merge_asof(
            wanted, self._running, on="order", by="student_id", allow_exact_matches=False
        )
        return found[self.columns].set_axis(wanted.index).sort_index().set_axis(students)


class OtherInputs:
    """Activity and coursework over earlier terms, and the work so far in the course itself."""

    def __init__(self, history: History) -> None:
        earlier = history.activity
        if history.coursework is not None:
            by_term = history.coursework.drop(columns="course_id").groupby(["student_id", "order"])
            earlier = pd.concat([earlier, by_term.mean().add_prefix("earlier ").reset_index()])
        self._earlier, self._so_far = Activity(earlier.reset_index(drop=True)), history.so_far

    def of(self, course_id: str, students: pd.Index, orders: pd.Series) -> pd.DataFrame:
        found = self._earlier.before(students, orders)
        if self._so_far is None:
            return found
        own = self._so_far[self._so_far.course_id == course_id].drop(columns="course_id")
        own = own.groupby(["student_id", "order"]).mean()
        own = own.reindex(pd.MultiIndex.from_arrays([students, orders.to_numpy(int)]))
        return found.assign(**{name: values.to_numpy() for name, values in own.items()})


def _as_numbers(name: str, values: pd.Series, students: pd.Series) -> dict[str, pd.Series]:
    if (amounts := amounts_in(values)) is not None:
        return {name: amounts}
    given = is_given(values)
    holders = students[given].groupby(values[given].astype("str")).nunique()
    return {
        f"{name}={value}": (values == value).astype(np.float64).where(given)
        for value in holders.index[holders >= FEWEST_WITH_VALUE]
    }
