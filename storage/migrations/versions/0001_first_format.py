"""The first store format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "activity",
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("student_id", sa.Text(), nullable=False),
        sa.Column("measure", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("term", "student_id", "measure", name=op.f("pk_activity")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "alert_basis",
        sa.Column("basis", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("basis", name=op.f("pk_alert_basis")),
    )
    op.create_table(
        "alerts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("student_id", sa.Text(), nullable=False),
        sa.Column("course_id", sa.Text(), nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("fail_risk", sa.Double(), nullable=False),
        sa.Column("announced_risk", sa.Double(), nullable=False),
        sa.Column("follow_up", sa.Text(), nullable=False),
        sa.Column("ending", sa.Text(), nullable=True),
        sa.Column("teachers", sa.JSON(), nullable=False),
        sa.Column("advisors_told", sa.JSON(), nullable=False),
        sa.Column("referred_to", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_alerts")),
        sa.UniqueConstraint(
            "student_id", "course_id", "term", name=op.f("uq_alerts_student_id_course_id_term")
        ),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "attempts",
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("student_id", sa.Text(), nullable=False),
        sa.Column("course_id", sa.Text(), nullable=False),
        sa.Column("attempt", sa.Text(), nullable=False),
        sa.Column("grade", sa.Text(), server_default="", nullable=False),
        sa.Column("status", sa.Text(), server_default="", nullable=False),
        sa.Column("credits", sa.Text(), server_default="", nullable=False),
        sa.Column("category", sa.Text(), server_default="", nullable=False),
        sa.Column("end_term", sa.Text(), server_default="", nullable=False),
        sa.Column("section", sa.Text(), server_default="", nullable=False),
        sa.Column("teacher_id", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint(
            "term", "student_id", "course_id", "attempt", name=op.f("pk_attempts")
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "chats",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("address", sa.LargeBinary(), nullable=False),
        sa.Column("state", sa.LargeBinary(), nullable=True),
        sa.Column("consented", sa.Boolean(), nullable=False),
        sa.Column("reachable", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_chats")),
    )
    op.create_table(
        "course_programs",
        sa.Column("course_id", sa.Text(), nullable=False),
        sa.Column("program", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("course_id", "program", name=op.f("pk_course_programs")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "course_terms",
        sa.Column("course_id", sa.Text(), nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("course_title", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("course_id", "term", name=op.f("pk_course_terms")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "courses",
        sa.Column("course_id", sa.Text(), nullable=False),
        sa.Column("course_title", sa.Text(), server_default="", nullable=False),
        sa.Column("credits", sa.Text(), server_default="", nullable=False),
        sa.Column("prerequisites", sa.Text(), server_default="", nullable=False),
        sa.Column("same_as", sa.Text(), server_default="", nullable=False),
        sa.Column("repeatable", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("course_id", name=op.f("pk_courses")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "documents",
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("version", "kind", "key", name=op.f("pk_documents")),
    )
    op.create_table(
        "earlier_activity",
        sa.Column("term", sa.Text(), server_default="", nullable=False),
        sa.Column("student_id", sa.Text(), server_default="", nullable=False),
        sa.Column("measure", sa.Text(), server_default="", nullable=False),
        sa.Column("value", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.Column("replaced_by", sa.Integer(), nullable=False),
    )
    op.create_table(
        "earlier_attempts",
        sa.Column("term", sa.Text(), server_default="", nullable=False),
        sa.Column("student_id", sa.Text(), server_default="", nullable=False),
        sa.Column("course_id", sa.Text(), server_default="", nullable=False),
        sa.Column("attempt", sa.Text(), server_default="", nullable=False),
        sa.Column("grade", sa.Text(), server_default="", nullable=False),
        sa.Column("status", sa.Text(), server_default="", nullable=False),
        sa.Column("credits", sa.Text(), server_default="", nullable=False),
        sa.Column("category", sa.Text(), server_default="", nullable=False),
        sa.Column("end_term", sa.Text(), server_default="", nullable=False),
        sa.Column("section", sa.Text(), server_default="", nullable=False),
        sa.Column("teacher_id", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.Column("replaced_by", sa.Integer(), nullable=False),
    )
    op.create_table(
        "earlier_course_programs",
        sa.Column("course_id", sa.Text(), server_default="", nullable=False),
        sa.Column("program", sa.Text(), server_default="", nullable=False),
        sa.Column("category", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.Column("replaced_by", sa.Integer(), nullable=False),
    )
    op.create_table(
        "earlier_course_terms",
        sa.Column("course_id", sa.Text(), server_default="", nullable=False),
        sa.Column("term", sa.Text(), server_default="", nullable=False),
        sa.Column("course_title", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.Column("replaced_by", sa.Integer(), nullable=False),
    )
    op.create_table(
        "earlier_courses",
        sa.Column("course_id", sa.Text(), server_default="", nullable=False),
        sa.Column("course_title", sa.Text(), server_default="", nullable=False),
        sa.Column("credits", sa.Text(), server_default="", nullable=False),
        sa.Column("prerequisites", sa.Text(), server_default="", nullable=False),
        sa.Column("same_as", sa.Text(), server_default="", nullable=False),
        sa.Column("repeatable", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.Column("replaced_by", sa.Integer(), nullable=False),
    )
    op.create_table(
        "earlier_offerings",
        sa.Column("term", sa.Text(), server_default="", nullable=False),
        sa.Column("course_id", sa.Text(), server_default="", nullable=False),
        sa.Column("section", sa.Text(), server_default="", nullable=False),
        sa.Column("teacher_id", sa.Text(), server_default="", nullable=False),
        sa.Column("schedule", sa.Text(), server_default="", nullable=False),
        sa.Column("rating", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.Column("replaced_by", sa.Integer(), nullable=False),
    )
    op.create_table(
        "earlier_staff",
        sa.Column("staff_id", sa.Text(), server_default="", nullable=False),
        sa.Column("role", sa.Text(), server_default="", nullable=False),
        sa.Column("program", sa.Text(), server_default="", nullable=False),
        sa.Column("course_id", sa.Text(), server_default="", nullable=False),
        sa.Column("name", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.Column("replaced_by", sa.Integer(), nullable=False),
    )
    op.create_table(
        "earlier_student_terms",
        sa.Column("student_id", sa.Text(), server_default="", nullable=False),
        sa.Column("term", sa.Text(), server_default="", nullable=False),
        sa.Column("name", sa.Text(), server_default="", nullable=False),
        sa.Column("program", sa.Text(), server_default="", nullable=False),
        sa.Column("cohort", sa.Text(), server_default="", nullable=False),
        sa.Column("class", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.Column("replaced_by", sa.Integer(), nullable=False),
    )
    op.create_table(
        "earlier_student_traits",
        sa.Column("student_id", sa.Text(), server_default="", nullable=False),
        sa.Column("trait", sa.Text(), server_default="", nullable=False),
        sa.Column("value", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.Column("replaced_by", sa.Integer(), nullable=False),
    )
    op.create_table(
        "earlier_students",
        sa.Column("student_id", sa.Text(), server_default="", nullable=False),
        sa.Column("name", sa.Text(), server_default="", nullable=False),
        sa.Column("program", sa.Text(), server_default="", nullable=False),
        sa.Column("cohort", sa.Text(), server_default="", nullable=False),
        sa.Column("class", sa.Text(), server_default="", nullable=False),
        sa.Column("status", sa.Text(), server_default="", nullable=False),
        sa.Column("advisor_id", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.Column("replaced_by", sa.Integer(), nullable=False),
    )
    op.create_table(
        "earlier_terms",
        sa.Column("term", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.Column("replaced_by", sa.Integer(), nullable=False),
    )
    op.create_table(
        "erased_students",
        sa.Column("student_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("student_id", name=op.f("pk_erased_students")),
    )
    op.create_table(
        "inbox",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("update_id", sa.BigInteger(), nullable=False),
        sa.Column("chat", sa.Text(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.Column("replica", sa.Text(), nullable=True),
        sa.Column("parts_sent", sa.Integer(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_inbox")),
    )
    op.create_index(op.f("ix_inbox_chat_update_id"), "inbox", ["chat", "update_id"], unique=False)
    op.create_index(op.f("ix_inbox_replica_chat"), "inbox", ["replica", "chat"], unique=False)
    op.create_index(op.f("ix_inbox_update_id"), "inbox", ["update_id"], unique=False)
    op.create_table(
        "invites",
        sa.Column("code_hash", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("issued_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("code_hash", name=op.f("pk_invites")),
    )
    op.create_index(op.f("ix_invites_person_id"), "invites", ["person_id"], unique=False)
    op.create_table(
        "long_buttons",
        sa.Column("chat", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("chat", "token", name=op.f("pk_long_buttons")),
    )
    op.create_index(
        op.f("ix_long_buttons_expires_at"), "long_buttons", ["expires_at"], unique=False
    )
    op.create_table(
        "looks",
        sa.Column("student_id", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("staff_id", sa.Text(), nullable=False),
        sa.Column("day", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("student_id", "role", "staff_id", "day", name=op.f("pk_looks")),
    )
    op.create_table(
        "notice_preferences",
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("frequency", sa.Text(), server_default="sync", nullable=False),
        sa.Column("quiet_from", sa.Integer(), nullable=True),
        sa.Column("quiet_until", sa.Integer(), nullable=True),
        sa.Column("last_sent_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("role", "person_id", name=op.f("pk_notice_preferences")),
    )
    op.create_table(
        "offerings",
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("course_id", sa.Text(), nullable=False),
        sa.Column("section", sa.Text(), nullable=False),
        sa.Column("teacher_id", sa.Text(), server_default="", nullable=False),
        sa.Column("schedule", sa.Text(), server_default="", nullable=False),
        sa.Column("rating", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("term", "course_id", "section", name=op.f("pk_offerings")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "opt_outs",
        sa.Column("student_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("student_id", name=op.f("pk_opt_outs")),
    )
    op.create_table(
        "publications",
        sa.Column("layer", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("published_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("layer", name=op.f("pk_publications")),
    )
    op.create_table(
        "record_state",
        sa.Column("revision", sa.Text(), nullable=False),
        sa.Column("synced_at", sa.Double(), nullable=False),
        sa.Column("latest_sync", sa.Integer(), nullable=False),
        sa.Column("applied", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("revision", name=op.f("pk_record_state")),
    )
    op.create_table(
        "replicas",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("leased_until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_replicas")),
    )
    op.create_table(
        "revocations",
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("role", "person_id", name=op.f("pk_revocations")),
    )
    op.create_table(
        "seen_updates",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_seen_updates")),
    )
    op.create_index(op.f("ix_seen_updates_at"), "seen_updates", ["at"], unique=False)
    op.create_table(
        "source_marks",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("mark", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("source", name=op.f("pk_source_marks")),
    )
    op.create_table("sync_failure", sa.Column("cause", sa.Text(), nullable=False))
    op.create_table(
        "staff",
        sa.Column("staff_id", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("program", sa.Text(), nullable=False),
        sa.Column("course_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("staff_id", "role", "program", "course_id", name=op.f("pk_staff")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "student_terms",
        sa.Column("student_id", sa.Text(), nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), server_default="", nullable=False),
        sa.Column("program", sa.Text(), server_default="", nullable=False),
        sa.Column("cohort", sa.Text(), server_default="", nullable=False),
        sa.Column("class", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("student_id", "term", name=op.f("pk_student_terms")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "student_traits",
        sa.Column("student_id", sa.Text(), nullable=False),
        sa.Column("trait", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("student_id", "trait", name=op.f("pk_student_traits")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "students",
        sa.Column("student_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), server_default="", nullable=False),
        sa.Column("program", sa.Text(), server_default="", nullable=False),
        sa.Column("cohort", sa.Text(), server_default="", nullable=False),
        sa.Column("class", sa.Text(), server_default="", nullable=False),
        sa.Column("status", sa.Text(), server_default="", nullable=False),
        sa.Column("advisor_id", sa.Text(), server_default="", nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("student_id", name=op.f("pk_students")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "syncs",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("previous_at", sa.Double(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_syncs")),
    )
    op.create_table(
        "telegram_bot",
        sa.Column("username", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("username", name=op.f("pk_telegram_bot")),
    )
    op.create_table(
        "terms",
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("sync", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("term", name=op.f("pk_terms")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "wrong_guesses",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("guesser", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_wrong_guesses")),
    )
    op.create_index(op.f("ix_wrong_guesses_guesser"), "wrong_guesses", ["guesser"], unique=False)
    op.create_table(
        "alert_notes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("alert_id", sa.Integer(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("staff_id", sa.Text(), nullable=False),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["alert_id"], ["alerts.id"], name=op.f("fk_alert_notes_alert_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_alert_notes")),
    )
    op.create_index(op.f("ix_alert_notes_alert_id"), "alert_notes", ["alert_id"], unique=False)
    op.create_table(
        "links",
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("chat_id", sa.Text(), nullable=False),
        sa.Column("code_hash", sa.Text(), nullable=False),
        sa.Column("linked_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["chat_id"], ["chats.id"], name=op.f("fk_links_chat_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("role", "person_id", name=op.f("pk_links")),
    )
    op.create_index(op.f("ix_links_chat_id"), "links", ["chat_id"], unique=False)
    op.create_table(
        "outbox",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("person_id", sa.Text(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("alert_id", sa.Integer(), nullable=False),
        sa.Column("leased_until", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["alert_id"], ["alerts.id"], name=op.f("fk_outbox_alert_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_outbox")),
        sa.UniqueConstraint(
            "role",
            "person_id",
            "event",
            "alert_id",
            name=op.f("uq_outbox_role_person_id_event_alert_id"),
        ),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_outbox_alert_id"), "outbox", ["alert_id"], unique=False)
