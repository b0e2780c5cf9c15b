"""How a course's requirement, and what a student lacks of it, is put into words."""

from collections.abc import Iterable

from bot.conversation.text.formatting import Terms, bracketed, either, listed, number, sentences
from bot.conversation.text.translation import _, ngettext
from engine.prerequisites import Check, Requirement
from engine.prerequisites.requirement import all_of, distinct, parts_of


def obstacles(terms: Terms, course_id: str, found: Check) -> str:
    """Why a check is `blocked` or `unchecked`; empty for any other."""
    course, unmet = terms.title(course_id), parts_of(found.unmet)
    lacking = [part for part in unmet if part.kind != "not" and _is_lacking(part, found)]
    alongside = [part for part in lacking if _is_corequisite(part)]
    first = [part for part in lacking if part not in alongside]
    return sentences(
        _("{course} first needs {others}.", course=course, others=_phrase(terms, all_of(first)))
        if first
        else None,
        _(
            "{course} needs {others}, in the same term or earlier.",
            course=course,
            others=_phrase(terms, all_of(alongside), timing=False),
        )
        if alongside
        else None,
        _(
            "{course} is closed to students who take or have passed {others}.",
            course=course,
            others=either(map(terms.course, found.excluded_by)),
        )
        if found.excluded_by
        else None,
        _not_checked(course, found),
    )


def described(terms: Terms, need: Requirement | None) -> list[str]:
    """The lines of /course."""
    parts = parts_of(need)
    excluded = [part.parts[0] for part in parts if part.kind == "not"]
    advised = [part.parts[0] for part in parts if part.kind == "advice"]
    required = [part for part in parts if part.kind not in ("not", "advice")]
    alongside = [part for part in required if _is_corequisite(part)]
    first = [part for part in required if part not in alongside]
    value = _phrase(terms, all_of(first)) if first else _("none listed")
    lines = [_("Prerequisites: {value}", value=value)]
    if alongside:
        value = _phrase(terms, all_of(alongside), timing=False)
        lines.append(_("In the same term or earlier: {value}", value=value))
    if excluded:
        value = either(_phrase(terms, part, timing=False) for part in excluded)
        lines.append(_("Closed to those who have taken: {value}", value=value))
    if advised:
        lines.append(_("Recommended first: {value}", value=_phrase(terms, all_of(advised))))
    return lines


def _is_lacking(need: Requirement, found: Check) -> bool:
    wanted = {*found.missing, *found.alongside}
    return any(
        part.course in wanted or (part.kind == "credits" and not part.parts) for part in need.walk()
    )


def _is_corequisite(need: Requirement) -> bool:
    courses = [part for part in need.walk() if part.kind == "course"]
    return bool(courses) and all(part.concurrent for part in courses)


def _not_checked(course: str, found: Check) -> str | None:
    if not found.unchecked:
        return None
    unmet = found.unmet.walk() if found.unmet else ()
    unclear = distinct([part.text] for part in unmet if part.kind in ("unread", "ambiguous"))
    unshown = [text for text in found.unchecked if text not in unclear]
    return sentences(
        _(
            "I am not sure how to read this condition of {course}, so I have not checked it: "
            "{text}.",
            course=course,
            text=_quoted(unclear),
        )
        if unclear
        else None,
        _(
            "For {course}, my records cannot tell me about {text}.",
            course=course,
            text=_quoted(unshown),
        )
        if unshown
        else None,
        _("The department can tell you."),
    )


def _quoted(texts: Iterable[str]) -> str:
    return listed(_("“{text}”", text=" ".join(text.split()).rstrip(".。")) for text in texts)


def _phrase(terms: Terms, need: Requirement, *, timing: bool = True) -> str:
    """Without `timing`, the sentence around it says that the courses may share the term."""
    if need.kind == "course":
        return _course(terms, need, timing)
    if need.kind in ("some", "credits") and need.text:
        return _wildcard(need)
    timing = timing and need.kind != "not"
    parts = [_bracketed(terms, part, timing) for part in need.parts]
    match need.kind:
        case "all":
            return listed(parts)
        case "some" if need.count == 1:
            return either(parts)
        case "some":
            return _("{n} of {courses}", n=number(need.count), courses=listed(parts))
        case "credits" if parts:
            return _("{n} credits from {courses}", n=number(need.count), courses=either(parts))
        case "credits":
            return _("{n} credits in all", n=number(need.count))
        case "not":
            return _("no credit in {courses}", courses=parts[0])
        case "advice":
            return _("{courses} (recommended)", courses=parts[0])
        case "scoped":
            return bracketed(parts[0], need.text)
        case "ambiguous" if all(part.kind == "course" for part in need.parts):
            return _("{first} (or perhaps {other})", first=parts[0], other=parts[-1])
        case "unlisted":
            return need.text
    return _quoted([need.text])


def _bracketed(terms: Terms, need: Requirement, timing: bool) -> str:
    text = _phrase(terms, need, timing=timing)
    return _("[{text}]", text=text) if len(need.parts) > 1 and not need.text else text


def _course(terms: Terms, need: Requirement, timing: bool) -> str:
    text = _with_grade(terms.course(need.course), need)
    if need.concurrent and timing:
        return _("{course} (the same term will do)", course=text)
    return text


def _wildcard(need: Requirement) -> str:
    if need.kind == "credits":
        text = _("{n} credits from {courses}", n=number(need.count), courses=need.text)
    else:
        text = ngettext("{n} {code} course", "{n} {code} courses", int(need.count), code=need.text)
    return _with_grade(text, need.parts[0])


def _with_grade(text: str, need: Requirement) -> str:
    if not need.grade:
        return text
    return _("{course} with {grade} or better", course=text, grade=need.grade)
