"""Who is enrolled in which section, by the registrar's records."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from storage.gradebooks.versions import Course

STRAYS = 0.25  # of a section; a gradebook that lists no more of it is not that section's

Roll = dict[str, str]  # each student's section


def rolls(enrolments: Iterable[tuple[str, ...]]) -> dict[Course, Roll]:
    """From term, course, student, section and teachers. Where one section's students have
    different teachers, each teacher's are a section, so that none replaces another's scores."""
    seats: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
    for term, course, student, section, teachers in enrolments:
        seats[term, course, section][student] = teachers
    found: dict[Course, Roll] = defaultdict(dict)
    for (term, course, section), own in sorted(seats.items()):
        is_split = len(set(own.values())) > 1
        for student, teachers in own.items():
            found[term, course][student] = f"{section} {teachers}".strip() if is_split else section
    return dict(found)


def sections_of(students: Collection[str], roll: Mapping[str, str]) -> Roll:
    """The section in whose gradebook each of a file's students goes. Those who sit in on a class
    go with it, and leave their own section's gradebook as it is."""
    listed = Counter(roll[student] for student in students if student in roll)
    main, sizes = max(sorted(listed), key=listed.__getitem__, default=""), Counter(roll.values())
    own = {section for section, count in listed.items() if count > STRAYS * sizes[section]}
    return {each: roll[each] if roll.get(each) in own else main for each in students}
