"""Derives the two layers of published documents from the stored records."""

from collections.abc import Iterator

import pandas as pd
from pydantic import ValidationError

from bot.published import kinds
from bot.published.cache import PublishedVersion
from bot.published.documents import (
    CourseResults,
    Findings,
    HoldingBack,
    ModelSummary,
    StudentForecasts,
)
from bot.settings.config import Settings
from bot.sync.findings.inferred import findings, topics
from bot.sync.progress import Progress
from bot.sync.publish import held_back_results, reach
from bot.sync.publish import records as record_documents
from bot.sync.publish.course_results import course_results
from bot.sync.staleness import reading_fingerprint
from engine.university import University
from storage.records.loading import Records

Item = tuple[str, str, bytes]


def records_layer(records: Records, university: University, settings: Settings) -> Iterator[Item]:
    catalogue = record_documents.catalogue(records, university, settings.grading.letters)
    yield kinds.CATALOGUE.item("", catalogue)
    yield kinds.ENROLMENTS.item("", record_documents.enrolments(university))
    for student in record_documents.students(records, university):
        yield kinds.STUDENT.item(student.student_id, student)
    teaching = reach.teaching(records, university)
    for teacher in teaching.teachers:
        yield kinds.TEACHER.item(teacher.staff_id, teacher)
    for advisor in reach.advisors(records, university):
        yield kinds.ADVISOR.item(advisor.staff_id, advisor)
    lines = [*findings(university, settings), *topics(records), *_ambiguities(teaching)]
    yield kinds.FINDINGS.item("", Findings(tuple(lines)))


def _ambiguities(teaching: reach.Teaching) -> Iterator[str]:
    if teaching.ambiguous:
        yield "It is ambiguous which section these students are in, so no teacher sees them. Give"
        yield "their rows a teacher_id, or a section that the offerings file lists:"
        for term, code, count in teaching.ambiguous:
            yield f"  {code} in {term}: {count} of its students"


async def earlier_results(published: PublishedVersion, settings: Settings) -> pd.DataFrame | None:
    """What the published statistics rest on, unless grades were read differently then."""
    try:
        holding = await published.get(kinds.HOLDING_BACK)
        if holding is None or holding.reading != reading_fingerprint(settings):
            return None
        documents = await published.many(kinds.HELD_BACK, await published.keys(kinds.HELD_BACK))
    except ValidationError:  # another release wrote them
        return None
    return held_back_results.from_documents(documents.items())


def models_layer(
    university: University, earlier: pd.DataFrame | None, settings: Settings, progress: Progress
) -> Iterator[Item]:
    progress("Training grade forecasts", 0.0)
    yield from _forecasts(university, settings)
    progress("Weighing electives", 0.55)
    yield from _electives(university, settings)
    progress("Relating courses", 0.75)
    yield from _statistics(university, earlier, settings)


# The methods import scikit-learn and statsmodels, which a sync without training does not need.
def _forecasts(university: University, settings: Settings) -> Iterator[Item]:
    from engine.forecast.train import train_forecasts

    chosen = settings.forecast
    trained = train_forecasts(
        university, method=chosen.method, activity_columns=chosen.activity_columns, seed=chosen.seed
    )
    summary = ModelSummary(trained.method, trained.accuracy, chosen.activity_columns)
    yield kinds.MODEL_SUMMARY.item("", summary)
    for student_id, forecasts in trained.enrolments.items():
        yield kinds.FORECASTS.item(student_id, StudentForecasts(forecasts))
    yield from (kinds.FORM.item(*each) for each in trained.forms.items())
    yield from (kinds.OUTLOOK.item(*each) for each in trained.outlooks.items())


def _electives(university: University, settings: Settings) -> Iterator[Item]:
    from engine.electives.train import train_electives

    method, seed = settings.electives.method, settings.forecast.seed
    trained = train_electives(university, method=method, seed=seed)
    yield kinds.EFFECTS.item("", trained.effects)
    yield from (kinds.ELECTIVES.item(*each) for each in trained.programs.items())
    yield from (kinds.POSITION.item(*each) for each in trained.positions.items())


def _statistics(
    university: University, earlier: pd.DataFrame | None, settings: Settings
) -> Iterator[Item]:
    from bot.sync.publish.associations import associations_of

    live = held_back_results.live_results(university)
    held_back = None if earlier is None else held_back_results.settle(earlier, live, university)
    results = live if held_back is None else held_back
    holding = HoldingBack(reading_fingerprint(settings), holds_back=held_back is not None)
    yield kinds.HOLDING_BACK.item("", holding)
    yield from (kinds.HELD_BACK.item(*each) for each in held_back_results.to_documents(results))
    found = dict(course_results(held_back_results.first_marks(results)))
    for course_id in university.courses.index:
        yield kinds.COURSE_RESULTS.item(course_id, found.get(course_id, CourseResults(None, {})))
    associations = associations_of(held_back_results.as_university(results, university), settings)
    yield from (kinds.ASSOCIATIONS.item(*each) for each in associations.items())
