"""What was read from a file, for its teacher to confirm."""

from collections.abc import Sequence

from bot.access.gradebooks import Book, Change, Taught
from bot.access.teacher import Teacher
from bot.conversation.answers.gradebook.items import about_weights, item_line, items_in, some
from bot.conversation.request import Request
from bot.conversation.text.formatting import button, lines, listed, paragraphs, person
from bot.conversation.text.paging import page_of
from bot.conversation.text.translation import _
from bot.conversation.turn import Turn
from bot.messages import Reply

ITEMS_SHOWN = 20


def class_name(turn: Turn, own: Taught, books: Sequence[Book] = ()) -> str:
    course = turn.terms.course(own.course_id)
    if sections := sorted({book.section.section for book in books} - {""}):
        return _(
            "{course}, section {sections}, {term}",
            course=course,
            sections=listed(sections),
            term=own.term,
        )
    return _("{course}, {term}", course=course, term=own.term)


def weights_in_force(own: Taught, books: Sequence[Book] = ()) -> dict[str, float]:
    sections = {book.section for book in books}
    kept = [each for each in own.books if not books or each.book.section in sections]
    return {item: weight for each in kept for item, weight in each.weights.items()}


def asking(view: str, change: Change) -> Request:
    return Request("gradebook").with_(view=view, change=change.id)


async def preview(
    turn: Turn, teacher: Teacher, change: Change, own: Taught, unmatched: Sequence[str] = ()
) -> Reply:
    """`unmatched` are named only straight from the file, since they are not stored."""
    books, upload = await teacher.gradebooks.books_of(change, own), change.upload
    if not books or not upload:
        return out_of_reach()
    items = items_in(
        books, weights_in_force(own, books) if change.weights is None else change.weights
    )
    matched = {student for book in books for student, _places, _scores in book.rows}
    sections, names = {book.section for book in books}, await teacher.names()
    unlisted = [
        person(names[student], student)
        for student, section in sorted(own.roll.items())
        if section in sections and student not in matched
    ]
    others = unmatched or [_("row {row}", row=row) for row in upload.unmatched_rows]
    paging = asking("preview", change).with_(page=turn.request.option("page"))
    page = page_of(items, paging, ITEMS_SHOWN)
    text = paragraphs(
        lines(
            _("Save this as the gradebook of {name}?", name=class_name(turn, own, books)),
            _("I read it as an export from {platform}.", platform=upload.origin)
            if upload.origin
            else None,
            _("Students matched: {count}.", count=len(matched)),
            _(
                "Not in this class, and left out ({count}): {names}.",
                count=len(others),
                names=some(others),
            )
            if others
            else None,
            _(
                "In this class but not in the file ({count}): {names}.",
                count=len(unlisted),
                names=some(unlisted),
            )
            if unlisted
            else None,
        ),
        lines(_("Items: {count}.", count=len(items)), *map(item_line, page.items), page.position),
        lines(
            about_weights(items),
            _("Not read, for want of points: {names}.", names=some(upload.unread))
            if upload.unread
            else None,
            *_replaced(teacher, own, matched, {item.name for item in items}),
            _("Once you confirm, students see their own scores, except hidden ones."),
        ),
    )
    buttons = (
        button(_("Confirm"), asking("confirm", change)),
        *(
            [button(_("Set weights"), asking("weights", change))]
            * any(not i.is_weight_fixed for i in items)
        ),
        button(_("Cancel"), asking("cancel", change)),
    )
    return Reply(text, buttons=(*buttons, *page.buttons))


def _replaced(teacher: Teacher, own: Taught, students: set[str], items: set[str]) -> list[str]:
    older = [each for each in own.books if any(row[0] in students for row in each.book.rows)]
    if not older:
        return []
    when = teacher.gradebooks.moment(max(each.version.at for each in older))
    lost = [i.name for i in items_in((each.book for each in older), {}) if i.name not in items]
    return [
        _("It replaces the gradebook of {when}.", when=when),
        *[_("These items are not in the file, and will go: {names}.", names=some(lost))]
        * bool(lost),
    ]


def out_of_reach() -> Reply:
    return Reply(
        _("That class or its gradebook has changed since, so I changed nothing."), "denied"
    )
