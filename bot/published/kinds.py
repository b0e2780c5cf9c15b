"""The kinds of published document, and what each is keyed by."""

from bot.published import documents
from bot.published.cache import Kind
from engine.associations.results import Associations
from engine.forecast.unenrolled import CourseOutlook, StudentForm
from engine.planning.documents import ProgramElectives, StudentPosition
from engine.planning.results import ElectiveEffect

# One of each, under the empty key.
CATALOGUE = Kind("records", "catalogue", documents.Catalogue)
MODEL_SUMMARY = Kind("models", "summary", documents.ModelSummary)
ENROLMENTS = Kind("records", "enrolments", documents.Enrolments)
FINDINGS = Kind("records", "findings", documents.Findings)
EFFECTS = Kind("models", "effects", tuple[ElectiveEffect, ...])
HOLDING_BACK = Kind("models", "holding", documents.HoldingBack)

# By student id.
STUDENT = Kind("records", "student", documents.StudentRecord)
FORECASTS = Kind("models", "forecasts", documents.StudentForecasts)
FORM = Kind("models", "form", StudentForm)
POSITION = Kind("models", "position", StudentPosition)

# By staff id.
TEACHER = Kind("records", "teacher", documents.TeacherRecord)
ADVISOR = Kind("records", "advisor", documents.AdvisorRecord)

# By course id.
COURSE_RESULTS = Kind("models", "results", documents.CourseResults)
OUTLOOK = Kind("models", "outlook", CourseOutlook)
HELD_BACK = Kind("models", "settled", documents.HeldBackResults)

# By programme.
ELECTIVES = Kind("models", "electives", ProgramElectives)
ASSOCIATIONS = Kind("models", "associations", Associations)
