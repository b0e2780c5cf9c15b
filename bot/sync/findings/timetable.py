"""What the operator should know of the coming term's timetable."""

from collections import defaultdict
from collections.abc import Iterator

from engine.academic.university import University
from engine.planning.timetable.offerings import sections_of

SHOWN = 20
LONGEST = 80  # characters of a text


def timetable_findings(university: University) -> Iterator[str]:
    term = university.coming_term or next(iter(university.terms.term[::-1]), "")
    offerings = university.offerings
    coming = offerings[offerings.term == term]
    sections = sections_of(coming)
    if len(coming) and not sections:
        yield f"The offerings of {term} give no meeting times, so clashes are not checked."
    unread = defaultdict(list)
    for course, listed in sections.items():
        for text in {section.text for section in listed if section.state == "unread"}:
            unread[text].append(course)
    if unread:
        yield (
            f"These schedules of {term} cannot be read whole, so their clashes are not checked. "
            "Write them like Mon 10:00-12:00; Wed 10:00-12:00 (weeks 1-8), or 周一 3-4节:"
        )
        for text, (first, *more) in sorted(unread.items())[:SHOWN]:
            courses = f"{first} and {len(more)} more" if more else first
            yield f'  {courses}: "{text[:LONGEST]}"'
        if len(unread) > SHOWN:
            yield f"  and {len(unread) - SHOWN} more schedules"
    meetings = [m for listed in sections.values() for each in listed for m in each.meetings]
    for one, other, mixed in (
        ("clock times", "periods", len({m.clock is None for m in meetings}) > 1),
        (
            "week numbers",
            "dates",
            len({bool(m.weeks.dates) for m in meetings if m.weeks.dates or m.weeks.numbers}) > 1,
        ),
    ):
        if mixed:
            yield (
                f"Some schedules of {term} give {one} and others {other}, so clashes between "
                "the two are not checked. Write them all one way."
            )
