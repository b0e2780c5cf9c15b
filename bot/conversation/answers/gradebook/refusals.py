"""Why a file was not read, and what would mend it."""

from bot.access.gradebooks import Unread, uploads
from bot.conversation.answers.gradebook.items import short
from bot.conversation.text.formatting import lines
from bot.conversation.text.translation import N_, _
from bot.messages import Reply, Status

WHY: dict[uploads.Cause, str] = {
    "too_large": N_(
        "That file is over the limit of {megabytes} MB. Send it as CSV, without comments."
    ),
    "too_much": N_(
        "That file is past my limits: {scores} scores, 1,000 items, {seconds} seconds and "
        "{memory} MB of memory. Delete stray cells, and send one course as CSV."
    ),
    "not_fetched": N_("That file did not reach me whole. Please send it again."),
    "unopenable": N_(
        "I can't read that file as a gradebook. Send a CSV or Excel file, with no password and one "
        "table to a sheet."
    ),
    "no_ids": N_(
        "I found no column of student ids, logins or emails, and I never match by name alone. "
        "Add one headed “Student ID”, “Username” or “Email”."
    ),
    "no_items": N_(
        "I found no column of points. I need numbers, not letter grades; for attendance, P and A."
    ),
    "bad_score": N_(
        "Row {row} has “{value}”, which is no score. Write a number, EX if excused, or nothing."
    ),
    "bad_date": N_("I can't tell which day “{value}” is. Write it like 2026-10-31."),
    "bad_cell": N_(
        "Row {row} has a cell that I can't use, or lacks one: “{value}”. Please correct it."
    ),
    "twice": N_("A student is listed twice, with different scores: {value}. Keep one of the rows."),
    "rounded_ids": N_(
        "A spreadsheet has rounded the ids, like “{value}” in row {row}. Export them again as text."
    ),
    "no_class": N_(
        "That file's students are not those of a class that you teach now. I match them by "
        "student id, login or email, so check that column."
    ),
}


def refusal(unread: Unread) -> Reply:
    value = short(unread.value)
    scores, memory = f"{uploads.MAX_SCORES:,}", f"{uploads.MAX_MEMORY_MEGABYTES:,}"
    if unread.cause == "twice":
        value = value or _("row {row}", row=unread.row)
    why = _(
        WHY[unread.cause],
        value=value,
        row=unread.row,
        megabytes=uploads.MAX_MEGABYTES,
        scores=scores,
        seconds=uploads.MAX_SECONDS,
        memory=memory,
    )
    status: Status = "denied" if unread.cause == "no_class" else "unclear"
    return Reply(lines(why, _("Nothing was changed.")), status)
