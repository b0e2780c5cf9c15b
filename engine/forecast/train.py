"""Everything that a sync publishes about grades to come."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.forecast.effects import fit_effects
from engine.forecast.outlook import CourseOutlook, Margins, StudentForm, outlook
from engine.forecast.results import Accuracy, Forecast
from engine.university import University


@dataclass(frozen=True)
class Trained:
    """All empty where no closed term has a mark."""

    method: str
    enrolments: dict[str, tuple[Forecast, ...]]
    forms: dict[str, StudentForm]
    outlooks: dict[str, CourseOutlook]
    accuracy: Accuracy | None


def train_forecasts(
    university: University,
    *,
    method: str = "auto",
    activity_columns: Sequence[str] = (),
    seed: int = 0,
) -> Trained:
    first = university.attempts[university.attempts.attempt == 1]
    marks = first[first.closed & first.grade.notna()]
    if marks.empty:
        return Trained("effects", {}, {}, {}, None)
    fit = fit_effects(marks)
    errors = marks.grade - fit.mean - fit.of_students(marks) - fit.of_courses(marks)
    noise = float((errors**2).mean()) + (university.scale.span / 100) ** 2
    counts, margins = marks.course_id.value_counts(), Margins(1.28, 1.28, 0, 1.8)
    outlooks = {}
    for course in university.courses.index:
        effect, n = float(fit.courses.get(course, 0)), int(counts.get(course, 0))
        variance = noise * (1 + 1 / (n + 5))
        outlooks[course] = CourseOutlook(
            course, fit.mean + effect, effect, 1, variance, n, (), 0, 0, margins
        )
    taken: dict[str, dict[str, float]] = {student: {} for student in university.students.index}
    for student, course, grade in zip(marks.student_id, marks.course_id, marks.grade, strict=True):
        taken[student][course] = grade
    forms = {
        student: StudentForm(
            float(fit.students.get(student, 0)),
            noise / (len(own) + 3),
            sum(own.values()) / len(own) if own else None,
            own,
        )
        for student, own in taken.items()
    }
    enrolments: dict[str, tuple[Forecast, ...]] = {}
    for row in first[first.outcome == "in_progress"].itertuples():
        made = outlook(outlooks[row.course_id], forms[row.student_id], university.scale)
        earlier = enrolments.get(row.student_id, ())
        enrolments[row.student_id] = (*earlier, replace(made, term=row.term))
    active = university.students.index[university.students.active]
    return Trained("effects", enrolments, {each: forms[each] for each in active}, outlooks, None)
