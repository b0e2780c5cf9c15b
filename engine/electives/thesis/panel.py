"""The paper's inputs: three features for each elective, and a row for each student and year."""

import pandas as pd

from engine.planning.classmates import rank_paths
from engine.planning.documents import change_at
from engine.planning.history import ProgramHistory


def elective_features(history: ProgramHistory) -> pd.DataFrame:
    """By course: the share of each core course's students who go on to it, summed over the core,
    and the mean and interquartile range of its takers' PR from before they took it."""
    rows = history.rows[history.rows["first"] & history.rows.closed]
    share = rows.core / rows.groupby("course").student.transform("size")
    in_term = share.groupby([rows.student, rows.order]).sum()
    earlier = (in_term.groupby("student").cumsum() - in_term).rename("flow")
    taken = rows.loc[~rows.required, ["student", "order", "course"]]
    taken = pd.merge_asof(
        taken.join(earlier, on=["student", "order"]),
        history.ranks.sort_values("order"),
        on="order",
        by="student",
        allow_exact_matches=False,
    )
    ranks = taken.groupby("course").percentile
    features = {
        "flow": taken.groupby("course").flow.sum(),
        "mean": ranks.mean().fillna(50),
        "iqr": (ranks.quantile(0.75) - ranks.quantile(0.25)).fillna(50),
    }
    return pd.DataFrame(features, dtype=float)


def student_years(
    history: ProgramHistory, features: pd.DataFrame, expected: pd.Series | None = None
) -> pd.DataFrame:
    """Finished academic years that follow a ranked one: year, change, unsettled, and the fields of
    `rank_model.Year`. The features do not bear on `expected`, so an earlier call's will do."""
    terms, key = history.terms, ["student", "year"]
    finished = (terms.closed | ~terms.regular).groupby(terms.year).all()
    ranks = history.ranks.sort_values("order").join(terms.year, on="order")
    at_end = ranks[ranks.year.isin(finished.index[finished])].groupby(key).percentile.last()

    rows = history.rows[history.rows.closed & ~history.rows.resit].join(terms.year, on="order")
    amounts = features.reindex(rows.course).fillna(0).set_axis(rows.index)
    amounts = amounts.mul(rows.elective, axis=0).assign(
        required_credits=rows.credits * rows.required,
        other_credits=rows.credits * ~rows.required,
        elective=rows.credits * (rows.elective & rows["first"]),
        core=rows.credits * rows.core,
    )
    years = amounts.groupby([rows.student, rows.year]).sum()
    earlier_core = years.core.groupby("student").cumsum() - years.core
    years = years.assign(
        earlier_elective_credits=years.elective.groupby("student").cumsum() - years.elective,
        unsettled=(years.core / (earlier_core + years.core)).fillna(0),
        change=at_end,
    ).reset_index()
    before = at_end.reindex(pd.MultiIndex.from_arrays([years.student, years.year - 1])).to_numpy()
    years = years.assign(percentile=before, change=years.change - before)
    years = years.dropna(subset="change").drop(columns=["elective", "core"])
    return years.assign(
        expected=_expected_changes(history, years) if expected is None else expected
    )


def _expected_changes(history: ProgramHistory, years: pd.DataFrame) -> pd.Series:
    """Each from the marks of the years before it."""
    terms, found = history.terms, {}
    for year, own in years.groupby("year"):
        paths = rank_paths(history.until(terms.index[terms.year < year].max()))
        for row, student, share in own[["student", "unsettled"]].itertuples():
            found[row] = change_at(paths.get(student, ()), share)
    return pd.Series(found, dtype=float)
