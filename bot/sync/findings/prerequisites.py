"""What a sync says of the prerequisites that it could not read whole."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from engine.prerequisites import Requirement

QUOTED = 80  # characters
HEADINGS = {
    "unread": "These prerequisites were not fully read, so students are told that they are "
    "unchecked. Name each course by its code, like MATH101 and (CS101 or CS102):",
    "ambiguous": "These prerequisites can be read in more than one way, and are unchecked where "
    "the readings differ. Add brackets, or put each remark beside its course:",
    "unlisted": "These prerequisites name what is in no export, which stays unchecked. Correct the "
    "code, or add it to a courses file:",
    "grade": "These minimum grades are no passing mark of this scale, so they stay unchecked. "
    "Write them as marks, or give the letters their marks under [grading.words]:",
}


def prerequisite_findings(needs: Mapping[str, Requirement]) -> Iterator[str]:
    """Every one is listed, since each wants a correction. Courses with one fault share a line."""
    faults: dict[str, dict[str, dict[str, None]]] = {k: defaultdict(dict) for k in HEADINGS}
    for course, need in needs.items():
        for part in need.walk():
            if part.kind in HEADINGS:
                faults[part.kind][_fault(part)][course] = None
            elif part.grade and part.mark is None:
                faults["grade"][part.grade][course] = None
    for kind, found in faults.items():
        if found:
            yield HEADINGS[kind]
            yield from (f"  {', '.join(courses)}: {fault}" for fault, courses in found.items())


def _fault(part: Requirement) -> str:
    if part.stuck_at and len(part.stuck_at) < len(part.text):
        return f"{_quoted(part.text)}, from {_quoted(part.stuck_at)}"
    return _quoted(part.text)


def _quoted(text: str) -> str:
    line = " ".join(text.split())
    return f'"{line[:QUOTED]}…"' if len(line) > QUOTED else f'"{line}"'
