"""The kinds of published document, and what each is keyed by."""

from bot import documents
from bot.shelf import Kind
from engine.associations.results import Associations
from engine.forecast.outlook import CourseOutlook, StudentForm
from engine.rank.planning import ProgramElectives, StudentPosition

# One of each, under the empty key.
CATALOGUE = Kind("records", "catalogue", documents.Catalogue)
MODEL_SUMMARY = Kind("models", "summary", documents.ModelSummary)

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

# By programme.
ELECTIVES = Kind("models", "electives", ProgramElectives)
ASSOCIATIONS = Kind("models", "associations", Associations)
