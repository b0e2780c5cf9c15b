"""The per-course regressions as small documents, for `outlook` to apply at reply time."""

from collections.abc import Iterable

import numpy as np

from engine.forecast.methods.blend.evidence import Evidence
from engine.forecast.methods.blend.regressions import ABILITY, CONSTANT, FORM, RETAKE
from engine.forecast.unenrolled import CourseOutlook, Link, Margins, StudentForm

DIGITS = 6


def course_outlooks(evidence: Evidence, margins: Margins) -> dict[str, CourseOutlook]:
    moment, levels = evidence.moment, evidence.levels
    ledger, scale = moment.ledger, moment.ledger.timeline.scale
    ids = ledger.course_ids.tolist()
    averages = (scale.low + moment.course_average * scale.span).round(DIGITS).tolist()
    variances = (evidence.course_variance() + levels.doubt[ledger.offerings :]) * scale.span**2
    retake_gain, retake_weight = evidence.regressions.retake_weights.tolist()
    outlooks = {}
    for course, course_id in enumerate(ids):
        regression = evidence.regressions.of(course)
        weights = regression.weights.round(DIGITS).tolist()
        level = float(levels.level[ledger.offerings + course]) + weights[CONSTANT]
        links = zip(
            regression.links, weights[CONSTANT + 1 :], regression.tied.tolist(), strict=True
        )
        outlooks[course_id] = CourseOutlook(
            course_id=course_id,
            level=scale.low + level * scale.span,
            difficulty=(level - levels.mean) * scale.span,
            average=averages[course],
            marks=int(moment.course_marks[course]),
            per_ability=weights[ABILITY],
            per_form=weights[FORM],
            links=tuple(Link(ids[at], weight, averages[at], tied) for at, weight, tied in links),
            retake_gain=(retake_gain + weights[RETAKE]) * scale.span,
            retake_weight=retake_weight,
            variance=float(variances[course]),
            margins=margins,
        )
    return outlooks


def student_forms(evidence: Evidence, student_ids: Iterable[str]) -> dict[str, StudentForm]:
    moment, regressions = evidence.moment, evidence.regressions
    ledger, scale = moment.ledger, moment.ledger.timeline.scale
    variances = evidence.student_variance() * scale.span**2
    starts = np.searchsorted(moment.student, range(ledger.students + 1)).tolist()
    courses = ledger.course_ids.to_numpy(object)[moment.course]
    grades = ledger.timeline.sittings.grade.to_numpy()[moment.known]
    newcomer = StudentForm(0.0, 0.0, evidence.newcomer_variance() * scale.span**2, {})
    forms = dict.fromkeys(student_ids, newcomer)
    for student_id, at in zip(forms, ledger.student_ids.get_indexer(list(forms)), strict=True):
        if at >= 0 and moment.student_marks[at]:
            own = slice(starts[at], starts[at + 1])
            forms[student_id] = StudentForm(
                ability=float(regressions.ability[at] * scale.span),
                form=float(regressions.form[at] * scale.span),
                variance=float(variances[at]),
                marks=dict(zip(courses[own], grades[own].tolist(), strict=True)),
            )
    return forms
