"""The published documents that one student's plan is made from, for the chat and the exports."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from engine.forecast.results import Forecast
from engine.forecast.unenrolled import CourseOutlook, StudentForm, outlook
from engine.planning.documents import ProgramElectives, StudentPosition
from engine.planning.risks import Risks
from engine.scale import Scale


@dataclass(frozen=True)
class Planning:
    program: ProgramElectives
    position: StudentPosition
    risks: Risks


def risks_of(
    enrolled: Iterable[Forecast] | None,
    form: StudentForm | None,
    outlooks: Mapping[str, CourseOutlook],
    scale: Scale,
    threshold: float,
) -> Risks:
    """`enrolled` is None for a student who has switched forecasts off."""
    if enrolled is None:
        return Risks(predicts=False)
    known = {each.course_id: each.fail_risk for each in reversed(list(enrolled))}

    @cache
    def risk(course_id: str) -> float | None:
        if course_id in known or form is None or course_id not in outlooks:
            return known.get(course_id)
        return outlook(outlooks[course_id], form, scale).fail_risk

    return Risks(risk, threshold)
