"""Gradebooks, each stored whole. A section's latest is in force, and taking it back leaves the one
before."""

from sqlalchemy import Column, Double, ForeignKey, Index, Integer, Table, Text

from storage.tables.base import care, metadata

COURSEWORK = "coursework"  # the one revision that these tables share
SEPARATOR = ";"
EXCUSED, SUBMITTED = "excused", "submitted"  # in place of a score
# What is said of an item, as text. One that differs between students is listed once for each way.
ITEM_FIELDS = ("item", "max_score", "weight", "due", "released")

gradebooks = Table(
    "gradebooks",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("term", Text, nullable=False),
    Column("course_id", Text, nullable=False),
    Column("section", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("sync", Integer, nullable=False),  # 0 for a teacher's upload
    Column("teacher_id", Text, nullable=False),  # who uploaded it
    Column("digest", Text, nullable=False),
    Column("listed", Text, nullable=False),  # the items, as JSON
    Index(None, "term", "course_id", "section"),
    info=care(restored="backup", bulk=True),
)

# A row a student, since a row a score is twenty times as slow to write.
gradebook_scores = Table(
    "gradebook_scores",
    metadata,
    Column("gradebook", ForeignKey("gradebooks.id", ondelete="CASCADE"), primary_key=True),
    Column("student_id", Text, primary_key=True),
    Column("places", Text, nullable=False),  # in the gradebook's list, one for each score
    Column("scores", Text, nullable=False),
    sqlite_with_rowid=False,
    info=care(restored="backup", bulk=True, record=True, student="student_id"),
)

# A teacher's, which outlast a newer gradebook.
gradebook_weights = Table(
    "gradebook_weights",
    metadata,
    Column("term", Text, primary_key=True),
    Column("course_id", Text, primary_key=True),
    Column("section", Text, primary_key=True),
    Column("item", Text, primary_key=True),
    Column("weight", Double, nullable=False),
    info=care(restored="backup"),
)

# What a teacher has asked for: a draft until they confirm it, then waiting for the sync lock.
gradebook_changes = Table(
    "gradebook_changes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("teacher_id", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("at", Double, nullable=False),  # when it came to this state
    Column("body", Text, nullable=False),  # as JSON, with nothing about any student
    info=care(restored="live"),
)

uploaded_scores = Table(
    "uploaded_scores",
    metadata,
    Column("change", ForeignKey("gradebook_changes.id", ondelete="CASCADE"), primary_key=True),
    Column("student_id", Text, primary_key=True),
    Column("book", Integer, nullable=False),  # its place among the upload's sections
    Column("places", Text, nullable=False),
    Column("scores", Text, nullable=False),
    info=care(restored="live", record=True, student="student_id"),
)
