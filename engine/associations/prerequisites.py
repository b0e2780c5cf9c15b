"""Which courses the catalogue requires before which. Free of heavy imports."""

from collections.abc import Iterable, Mapping

Listed = Mapping[str, tuple[str, ...]]  # by course, the prerequisites that its own entry names


def required_before(listed: Listed, course_id: str) -> dict[str, str]:
    """Each course that is required, however indirectly, and the listed one that leads to it."""
    found = {each: each for each in listed.get(course_id, ()) if each != course_id}
    waiting = list(found)
    for course in waiting:
        new = [each for each in listed.get(course, ()) if each not in found and each != course_id]
        found |= dict.fromkeys(new, found[course])
        waiting += new
    return found


def bearing_on(listed: Listed, course_ids: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The entries of these courses and of all that they require."""
    wanted = {each for id_ in course_ids for each in (id_, *required_before(listed, id_))}
    return {course: listed[course] for course in sorted(wanted) if listed.get(course)}
