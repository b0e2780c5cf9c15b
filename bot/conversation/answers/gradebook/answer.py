"""/gradebook: a teacher sends a file, confirms what was read, sets weights or takes it back."""

from dataclasses import replace

from bot.access.gradebooks import Change, Taught, Unread, uploads
from bot.access.teacher import Teacher
from bot.conversation.answers.gradebook.items import Item, about_weights, item_line, items_in, short
from bot.conversation.answers.gradebook.preview import (
    ITEMS_SHOWN,
    asking,
    class_name,
    out_of_reach,
    preview,
    weights_in_force,
)
from bot.conversation.answers.gradebook.refusals import refusal
from bot.conversation.answers.gradebook.weights import meant_by, pairs_in, weights_of
from bot.conversation.audience import for_teachers
from bot.conversation.command import Command
from bot.conversation.request import Request
from bot.conversation.text.formatting import button, lines, paragraphs
from bot.conversation.text.paging import page_of
from bot.conversation.text.translation import N_, _
from bot.conversation.turn import Interruption, Turn, denied
from bot.messages import Button, Reply, SentFile

TYPED_VIEWS = {
    "confirm": "confirm", "cancel": "cancel", "undo": "undo", "weights": "weights",
    "weight": "weights", "确认": "confirm", "確認": "confirm", "取消": "cancel", "撤回": "undo",
    "权重": "weights", "權重": "weights",
}  # fmt: skip
CLEARING = ("reset", "clear", "清除")


async def gradebook(turn: Turn, teacher: Teacher) -> Reply:
    first, *rest = turn.request.words.split(maxsplit=1) or [""]
    if not turn.request.view and (typed := TYPED_VIEWS.get(first.lower().rstrip(":："))):
        turn = replace(turn, request=replace(turn.request, words="".join(rest)).with_(view=typed))
    classes = await teacher.gradebooks.classes()
    if not classes:
        return Reply(_("You have no class under way, so there is no gradebook to keep."), "no_data")
    if turn.file:
        return await _read(turn, teacher, turn.file, classes)
    if turn.request.course_id:
        classes = [each for each in classes if each.course_id == turn.request.course_id]
    if not classes:
        return denied()
    views = {
        "preview": _preview,
        "confirm": _confirm,
        "cancel": _cancel,
        "weights": _weights,
        "undo": _undo,
    }
    return await views.get(turn.request.view, _overview)(turn, teacher, classes)


async def _read(turn: Turn, teacher: Teacher, file: SentFile, classes: list[Taught]) -> Reply:
    found = await teacher.gradebooks.read(file, classes)
    if isinstance(found, Unread):
        return refusal(found)
    if len(found) > 1:
        return _which_upload(turn, [each.change for each in found])
    change = found[0].change
    return await preview(turn, teacher, change, _class_of(change, classes), found[0].unmatched)


def _which_upload(turn: Turn, drafts: list[Change]) -> Reply:
    buttons = [
        button(f"{d.course_id} {turn.terms.title(d.course_id)}", asking("preview", d))
        for d in drafts
    ]
    return Reply(
        _("Its students are in several of your classes. Which is it for?"), "unclear", (*buttons,)
    )


def _class_of(change: Change, classes: list[Taught]) -> Taught:
    for own in classes:
        if (own.term, own.course_id) == (change.term, change.course_id):
            return own
    raise Interruption(out_of_reach())


async def _draft(turn: Turn, teacher: Teacher) -> Change | None:
    """The one that a button names, or else the one last looked at."""
    named, found = turn.request.option("change"), await teacher.gradebooks.changes()
    fitting = [s for s in found if s.state == "draft" and named in ("", s.change.id)]
    fitting = [s for s in fitting if turn.request.course_id in (None, s.change.course_id)]
    drafts = [s.change for s in fitting if s.at == fitting[-1].at]
    if len(drafts) > 1:
        raise Interruption(_which_upload(turn, drafts))
    if named and any(s.change.id == named and s.state in ("waiting", "done") for s in found):
        raise Interruption(Reply(_("You have confirmed that already."), buttons=(_mine(),)))
    if named and not drafts:
        raise Interruption(_nothing_waits())
    return drafts[0] if drafts else None


def _nothing_waits() -> Reply:
    return Reply(
        _("Nothing is waiting to be confirmed. I keep only your latest file, for an hour."),
        "no_data",
    )


async def _preview(turn: Turn, teacher: Teacher, classes: list[Taught]) -> Reply:
    if not (change := await _draft(turn, teacher)) or not change.upload:
        return _nothing_waits()
    await teacher.gradebooks.amend(change)
    return await preview(turn, teacher, change, _class_of(change, classes))


async def _cancel(turn: Turn, teacher: Teacher, classes: list[Taught]) -> Reply:
    if turn.request.option("change"):
        await _draft(turn, teacher)
    await teacher.gradebooks.discard()
    return Reply(_("Cancelled. Nothing was changed."))


async def _confirm(turn: Turn, teacher: Teacher, classes: list[Taught]) -> Reply:
    if not (change := await _draft(turn, teacher)):
        return _nothing_waits()
    return await _carry_out(turn, teacher, change, _class_of(change, classes))


async def _carry_out(turn: Turn, teacher: Teacher, change: Change, own: Taught) -> Reply:
    state, name = await teacher.gradebooks.confirm(change), class_name(turn, own)
    if state == "refused":
        return out_of_reach()
    if state == "waiting":
        text = _(
            "I have it. The records are being updated, and it takes effect as soon as that ends."
        )
        return Reply(text, buttons=(_mine(),))
    if change.upload:
        text = _("Saved the gradebook of {name}. Forecasts and alerts now use it.", name=name)
    elif change.take_back:
        text = _(
            "Took back your upload for {name}. The gradebook before it, if any, is back.", name=name
        )
    else:
        text = _("Saved the weights of {name}. They also hold for later files.", name=name)
    at_risk = button(_("Students at risk"), Request("atrisk").with_(course=own.course_id))
    return Reply(
        text,
        buttons=(
            at_risk,
            _about(own, "", _("See the gradebook")),
            *[_undoing(own)] * bool(change.upload),
        ),
    )


async def _weights(turn: Turn, teacher: Teacher, classes: list[Taught]) -> Reply:
    is_clearing, pairs = turn.request.words.lower() in CLEARING, pairs_in(turn.request.words)
    if (draft := await _draft(turn, teacher)) and draft.upload:
        own = _class_of(draft, classes)
        books = await teacher.gradebooks.books_of(draft, own)
        items = items_in(
            books, weights_in_force(own, books) if draft.weights is None else draft.weights
        )
    else:
        draft, kept = None, [each for each in classes if each.books]
        fitting = [c for c in kept if all(meant_by(name, _items(c)) for name, _share in pairs)]
        own = _one_of(
            turn, fitting or kept, _("There is no gradebook yet. Send me the file first.")
        )
        if all(each.is_shared for each in own.books):
            text = _(
                "That gradebook also holds other teachers' students. Send your own to set weights."
            )
            return Reply(text, "denied")
        items = _items(own)
    if not items:
        return out_of_reach()
    if not pairs and not is_clearing:
        example = ", ".join(
            f"{short(i.name)} {share}" for i, share in zip(items, (20, 30), strict=False)
        )
        text = lines(
            _("Type each item with its per cent of the course, like this:"),
            f"/gradebook weights {example}",
            _("A name that begins several items, like Quiz, is shared among them by their points."),
            about_weights(items),
        )
        return Reply(text, "unclear" if turn.request.words else "ok")
    weights = {} if is_clearing else weights_of(pairs, items)
    if draft:
        await teacher.gradebooks.amend(draft := replace(draft, weights=weights))
        return await preview(turn, teacher, draft, own)
    await teacher.gradebooks.draft(change := Change(own.term, own.course_id, weights=weights))
    reply = await _carry_out(turn, teacher, change, own)
    items = items_in((each.book for each in own.books), weights)
    shown = lines(*map(item_line, items[:ITEMS_SHOWN]), about_weights(items))
    return replace(reply, text=paragraphs(reply.text, shown if reply.status == "ok" else None))


async def _undo(turn: Turn, teacher: Teacher, classes: list[Taught]) -> Reply:
    if (draft := await _draft(turn, teacher)) and draft.upload:
        return await _cancel(turn, teacher, classes)
    books = teacher.gradebooks
    uploaded = [each for each in classes if each.latest_upload(books.teacher_id)]
    own = _one_of(
        turn, uploaded, _("No upload of yours is in force, so there is none to take back.")
    )
    at = own.latest_upload(books.teacher_id) or 0
    await books.draft(change := Change(own.term, own.course_id, take_back=at))
    text = _(
        "Take back your upload of {when} for {name}?",
        when=books.moment(at),
        name=class_name(turn, own),
    )
    choices = (
        button(_("Confirm"), asking("confirm", change)),
        button(_("Cancel"), asking("cancel", change)),
    )
    return Reply(text, buttons=choices)


async def _overview(turn: Turn, teacher: Teacher, classes: list[Taught]) -> Reply:
    how = _(
        "To update it, send me the file here: an export from Canvas, Moodle, Gradescope, "
        "Blackboard or Brightspace, or your own sheet with student ids, up to {megabytes} MB.",
        megabytes=uploads.MAX_MEGABYTES,
    )
    text, buttons = [_status(turn, teacher, own) for own in classes], list[Button]()
    if len(classes) > 1:
        buttons += [
            _about(own, "", turn.terms.title(own.course_id)) for own in classes if own.books
        ]
    elif items := _items(own := classes[0]):
        page = page_of(items, turn.request, ITEMS_SHOWN)
        text += [*map(item_line, page.items), *filter(None, [page.position]), about_weights(items)]
        buttons += [*page.buttons, _about(own, "weights", _("Set weights"))]
        buttons += [_undoing(own)] * bool(own.latest_upload(teacher.gradebooks.teacher_id))
    for change, _teacher, state, at in await teacher.gradebooks.changes():
        facts = {
            "course": turn.terms.title(change.course_id),
            "when": teacher.gradebooks.moment(at),
        }
        if state == "waiting":
            text.append(_("Your change to {course} waits for an update to end.", **facts))
        elif state == "refused":
            text.append(
                _(
                    "I did not make your change to {course} on {when}: the class had changed.",
                    **facts,
                )
            )
        elif state == "draft" and change.upload:
            buttons.append(button(_("Unconfirmed: {course}", **facts), asking("preview", change)))
    return Reply(paragraphs(lines(*text), how), buttons=tuple(buttons))


def _status(turn: Turn, teacher: Teacher, own: Taught) -> str:
    if not own.books:
        return _("{name} has no gradebook yet.", name=class_name(turn, own))
    return _(
        "{name}: gradebook of {when}, with scores for {count} of your {total} students.",
        name=class_name(turn, own),
        when=teacher.gradebooks.moment(max(each.version.at for each in own.books)),
        count=sum(len(each.book.rows) for each in own.books),
        total=len(own.roll),
    )


def _items(own: Taught) -> list[Item]:
    return items_in((each.book for each in own.books), weights_in_force(own))


def _one_of(turn: Turn, classes: list[Taught], none: str) -> Taught:
    if len(classes) == 1:
        return classes[0]
    choices = [
        button(turn.terms.title(c.course_id), turn.request.with_(course=c.course_id))
        for c in classes
    ]
    raise Interruption(
        Reply(_("Which course?"), "unclear", (*choices,)) if classes else Reply(none, "no_data")
    )


def _about(own: Taught, view: str, label: str) -> Button:
    return button(label, Request("gradebook").with_(view=view, course=own.course_id))


def _undoing(own: Taught) -> Button:
    return _about(own, "undo", _("Take it back"))


def _mine() -> Button:
    return button(_(GRADEBOOK.summary), "/gradebook")


GRADEBOOK: Command = Command(
    "gradebook",
    N_("Upload a gradebook"),
    for_teachers(gradebook),
    uses={"": "course change", "weights": "words"},
    takes_files=True,
    repeat=lambda request: Request("gradebook").with_(course=request.course_id),
    dated=lambda request: False,
)
