"""The inputs of the blend's second stage. Marks come only from before the forecast term."""

import numpy as np
import pandas as pd
from scipy import sparse

from engine.arrays import totals
from engine.forecast.activity import amounts_in, is_given
from engine.forecast.methods.blend.arrays import Floats, Numbers, means
from engine.forecast.methods.blend.evidence import SIGNALS, Evidence

Columns = dict[str, Numbers]

ACTIVITY = "activity:"
MOST_VALUES = 8  # of an activity column of text


def features_of(evidence: Evidence) -> pd.DataFrame:
    """A row per wanted sitting, indexed as in the timeline."""
    view = _View(evidence)
    columns = view.course() | view.record() | view.form() | view.retake() | view.load()
    columns |= view.path() | view.company()
    return pd.DataFrame(columns, evidence.moment.wanted, dtype=np.float32)


def activity_features(sittings: pd.DataFrame, activity: pd.DataFrame) -> pd.DataFrame:
    """Each column's latest value and mean over earlier terms, named `activity:COLUMN:...`."""
    columns = {}
    keys = ["student_id", "order"]
    for name in activity.columns.drop(keys):
        for value, numbers in _as_numbers(activity[name]).items():
            terms = numbers.groupby([activity.student_id, activity.order]).mean().dropna()
            running = terms.groupby(level=0).cumsum() / (terms.groupby(level=0).cumcount() + 1)
            known = pd.DataFrame({"latest": terms, "mean": running}).reset_index()
            found = pd.merge_asof(
                sittings[keys].reset_index().sort_values("order"),
                known.astype(sittings[keys].dtypes).sort_values("order"),
                on="order",
                by="student_id",
                allow_exact_matches=False,
            ).set_index("index")
            for view in ("latest", "mean"):
                columns[f"{ACTIVITY}{name}:{view} {value}"] = found[view]
    return pd.DataFrame(columns, sittings.index).clip(-1e15, 1e15).astype(np.float32)


def _as_numbers(values: pd.Series) -> dict[int, pd.Series]:
    if (amounts := amounts_in(values)) is not None:
        return {0: amounts}
    given = is_given(values)
    commonest = values[given].value_counts().index[:MOST_VALUES]
    return {at: (values == each).astype(float).where(given) for at, each in enumerate(commonest)}


class _View:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.moment, self.levels = evidence, evidence.moment, evidence.levels
        self.ledger = ledger = evidence.moment.ledger
        self.known, self.wanted = self.moment.known, self.moment.wanted
        # Known marks are in time order within a student, so the last one is the latest.
        last = np.searchsorted(self.moment.student, self.moment.student, side="right") - 1
        age = ledger.study_term[self.known[last]] - ledger.study_term[self.known]
        self.latest, self.recent = (age == 0).astype(float), 0.6**age
        self.marks = self.moment.student_marks[evidence.student]
        self.course_marks = self.moment.course_marks[evidence.course]

    def course(self) -> Columns:
        evidence, levels = self.evidence, self.levels
        return {
            "level": evidence.level,
            "level_doubt": levels.doubt[evidence.offering],
            "drift": evidence.level - levels.mean - levels.course_effect[evidence.course],
            "course_spread": evidence.course_spread[evidence.course],
            "course_fails": evidence.course_fails[evidence.course],
            "course_marks": np.log1p(self.course_marks),
            "credits": self.ledger.credits[self.wanted],
        }

    def record(self) -> Columns:
        evidence, moment, levels = self.evidence, self.moment, self.levels
        carried, ability = evidence.carried, levels.ability[evidence.student]
        effects = levels.mean + ability + levels.course_effect[evidence.course]
        return dict(zip(SIGNALS, carried.values.T, strict=True)) | {
            "base": evidence.base,
            "regressed": evidence.regressed - evidence.kriged,
            "effects": effects - evidence.base,
            "variance": carried.variance,
            "nearest": np.append(evidence.standardised, 0)[carried.nearest],
            "nearest_mark": np.append(moment.grade, levels.mean)[carried.nearest],
            "nearest_weight": carried.nearest_weight,
            "ability": ability,
            "average": self._own(moment.grade - levels.mean),
            "standing": self._own(evidence.standardised, prior=1),
            "fails": self._own(moment.failed),
            "bottom_marks": self._own(moment.grade <= 0.02, self.recent),
            "top_marks": self._own(moment.grade >= 0.9, self.recent),
            "unevenness": np.sqrt(self._own(levels.noise**2, self.recent)),
            "past_levels": self._own(levels.level[moment.offering] - levels.mean),
        }

    def form(self) -> Columns:
        moment, standardised = self.moment, self.evidence.standardised
        standing = self._own(standardised, self.latest, prior=1)
        best, worst = np.full(self.ledger.students, -3.0), np.full(self.ledger.students, 3.0)
        latest = self.latest > 0
        np.maximum.at(best, moment.student[latest], standardised[latest])
        np.minimum.at(worst, moment.student[latest], standardised[latest])
        return {
            "last_standing": standing,
            "trend": standing - self._own(standardised, prior=1),
            "last_average": self._own(moment.grade - self.levels.mean, self.latest),
            "last_fails": self._own(moment.failed, self.latest),
            "last_best": np.where(self.marks > 0, best[self.evidence.student], 0),
            "last_worst": np.where(self.marks > 0, worst[self.evidence.student], 0),
        }

    def retake(self) -> Columns:
        tries = self.ledger.earlier_tries[self.wanted]
        return {
            "tries": tries,
            "earlier_mark": np.nan_to_num(self.ledger.earlier_mark[self.wanted], nan=-1),
            "retakes": self._this_term(tries > 0),
        }

    def load(self) -> Columns:
        ledger = self.ledger
        relative = (ledger.load + 1e-9) / (ledger.class_mean(ledger.load) + 1e-9)
        last_load = self._own(ledger.load[self.known], self.latest)
        return {
            "load": ledger.load[self.wanted],
            "courses": ledger.course_count[self.wanted],
            "relative_load": relative[self.wanted],
            "load_change": ledger.load[self.wanted] / (last_load + 1),
            "last_load": self._own(relative[self.known], self.latest),
            "other_levels": self._this_term(self.evidence.level) - self.evidence.level,
            "term_base": self._this_term(self.evidence.base),
        }

    def path(self) -> Columns:
        """How the student got here, beside the others who take the course."""
        ledger, moment, evidence = self.ledger, self.moment, self.evidence
        term = ledger.study_term[self.wanted]
        usual = means(moment.course, ledger.study_term[self.known], ledger.courses)[evidence.course]
        studied = moment.step - ledger.step[ledger.first_row[self.wanted]]
        prepared, in_department = self._preparation()
        return {
            "marks": self.marks,
            "study_term": term,
            "away": self._own(moment.step - ledger.step[self.known], self.latest),
            "pace": self.marks / np.maximum(studied, 1),
            "progress": (self.marks + 1) / (self._in_class(self.marks) + 1),
            "later_than_class": term - self._in_class(term),
            "later_than_usual": np.where(self.course_marks > 0, term - usual, 0),
            "prepared": prepared,
            "better_prepared": prepared - self._in_class(prepared),
            "in_department": in_department,
        }

    def company(self) -> Columns:
        """Who else takes the course this term."""
        ledger, moment, evidence = self.ledger, self.moment, self.evidence
        past_ability = self.levels.ability[moment.student]
        ability = self._in_class(self.levels.ability[evidence.student])
        size = np.log(ledger.offering_size)
        usual_size = means(moment.course, size[moment.offering], ledger.courses)[evidence.course]
        past_classes = means(moment.offering, past_ability, ledger.offerings)[moment.offering]
        usual_ability = means(moment.course, past_ability, ledger.courses, 1)[evidence.course]
        return {
            "size": size[evidence.offering],
            "growth": np.where(self.course_marks > 0, size[evidence.offering] - usual_size, 0),
            "class_standing": self._in_class(evidence.carried.values[:, 0]),
            "class_change": ability - usual_ability,
            "class_retakes": self._in_class(ledger.earlier_tries[self.wanted] > 0),
            "company": self._this_term(ability),
            "past_company": self._own(past_classes, self.recent),
        }

    def _preparation(self) -> tuple[Floats, Floats]:
        """The share passed of what classmates have passed; and that of passes in this field."""
        ledger, moment, evidence = self.ledger, self.moment, self.evidence
        shape, count = (ledger.students, ledger.courses), len(self.wanted)
        passed = sparse.csr_array((1 - moment.failed, (moment.student, moment.course)), shape)
        passed = passed.sign()[evidence.student].tocoo()
        cell = evidence.offering[passed.row] * ledger.courses + passed.col
        cells, cell = np.unique(cell, return_inverse=True)
        offering = cells // ledger.courses
        common = (totals(cell, passed.data, len(cells)) / (ledger.offering_size[offering] + 2)) ** 2
        whole = totals(offering, common, ledger.offerings)[evidence.offering]
        had = totals(passed.row, passed.data * common[cell], count)
        same = ledger.department[passed.col] == ledger.department[evidence.course[passed.row]]
        in_department = totals(passed.row, passed.data * same, count) / (self.marks + 1)
        return (had + 0.1) / (whole + 0.1), in_department

    def _own(self, values: Numbers, weights: Floats | None = None, prior: float = 0) -> Floats:
        """The weighted mean over the student's known marks; 0 without any."""
        student, size = self.moment.student, self.ledger.students
        sums = totals(student, values if weights is None else values * weights, size)
        weight = np.maximum(totals(student, weights, size) + prior, 1e-9)
        return np.asarray((sums / weight)[self.evidence.student])

    def _in_class(self, values: Numbers) -> Floats:
        offering = self.evidence.offering
        return means(offering, values, self.ledger.offerings)[offering]

    def _this_term(self, values: Numbers) -> Floats:
        spell = self.ledger.spell[self.wanted]
        return means(spell, values, self.ledger.spells)[spell]
