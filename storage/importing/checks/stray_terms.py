"""Sets aside rows in a mistyped term, which would otherwise become the university's latest."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import Fault, Grader, setting
from storage.importing.values.terms import Calendar, Place
from storage.importing.vocabulary import fold

FEW = 0.25  # of the rows of the largest term
STRAY = 0.1  # a nearer term is doubted only if it is this small
LONGEST_GAP = 4  # years; exports may skip some
REGISTRATION = 2  # years that it may run ahead
USUAL_TERMS, MOST_TERMS = 4, 6  # in a year whose terms are counted from 1


def reject_stray_terms(
    parts: Sequence[Part], stored: Mapping[str, int], importing: Importing, grader: Grader
) -> None:
    """`parts` hold attempts, and `stored` counts the attempts of each term in the store."""
    columns = [
        (part, name) for part in parts for name in ("term", "end_term") if name in part.frame
    ]
    rows = Counter(stored)
    for part, name in columns:
        rows.update({label: n for label, n in part.frame[name].value_counts().items() if n})
    calendar = Calendar(rows, importing)
    places = {label: place for label in rows if (place := calendar.place(label))}
    sizes: Counter[Place] = Counter()
    for label, place in places.items():
        sizes[place] += rows[label]
    graded = [p.frame for p in parts if len(p.frame)]
    strays = {*_strays(sizes), *_near_strays(sizes, places, graded, grader)}
    strays -= {places.get(label) for label in stored}
    confirmed = {*map(fold, importing.terms)}

    def check(label: str) -> Fault | None:
        if places.get(label) not in strays or fold(label) in confirmed:
            return None
        line = setting("exports.terms", label, f'"{label}"')
        remedy = f"Its year may be mistyped. Correct it or, if it is right, add {line}"
        return Fault("a term far beyond the others", label, remedy, "exports.terms")

    for part, name in columns if strays else ():
        part.reject_values(part.frame[name], check)


def _strays(sizes: Mapping[Place, int]) -> Iterator[Place]:
    """Small terms before the last large one are history, however far apart."""
    few = FEW * max(sizes.values(), default=0)
    large = [place for place, size in sizes.items() if size >= few]
    counts_from_one = all(position <= USUAL_TERMS for _, position in large)
    latest = max(large, default=(0, 0))
    for place in sorted(place for place in sizes if place > latest):
        if place[0] > latest[0] + LONGEST_GAP or (counts_from_one and place[1] > MOST_TERMS):
            yield place
        else:
            latest = place


def _near_strays(
    sizes: Mapping[Place, int],
    places: Mapping[str, Place],
    frames: Sequence[pd.DataFrame],
    grader: Grader,
) -> Iterator[Place]:
    """Tiny terms that no run of terms joins to a large one, and whose rows look misplaced."""
    largest = max(sizes.values(), default=0)
    joined = {place for place, size in sizes.items() if size > STRAY * largest}
    seasons = {position for _, position in joined}
    seasons |= {1, 2} if len(joined) == 1 and seasons <= {1, 2} else set()
    tiny = sorted(sizes.keys() - joined)
    for place in (*tiny, *reversed(tiny)):
        if any(_adjoin(place, other, seasons) for other in joined):
            joined.add(place)
    if not (apart := sizes.keys() - joined):
        return
    latest = max(joined)
    rows = cells.stack(frames, ("term", "student_id", "course_id", "grade"))
    for place in apart:
        own = rows[rows["term"].isin([label for label in places if places[label] == place])]
        has_marks = any(grader.read(text).mark >= 0 for text in cells.distinct(own["grade"]))
        is_early = place > latest and (has_marks or place[0] > latest[0] + REGISTRATION)
        homes = {
            label
            for label, (year, position) in places.items()
            if (year, position) in joined and position == place[1]
            if abs(year - place[0]) <= LONGEST_GAP
        }
        if is_early or _are_missed(own, rows[cells.where(rows["term"], homes.__contains__)]):
            yield place


def _adjoin(one: Place, other: Place, seasons: set[float]) -> bool:
    first, last = sorted((one, other))
    years = range(first[0], min(last[0], first[0] + 2) + 1)
    return not any(first < (year, season) < last for year in years for season in seasons)


def _are_missed(own: pd.DataFrame, others: pd.DataFrame) -> bool:
    """Each row would fill a gap in another year: its student and course are there, but apart."""
    others = others[
        others["student_id"].isin(cells.distinct(own["student_id"]))
        | others["course_id"].isin(cells.distinct(own["course_id"]))
    ]
    term, student, course = (cells.texts(others[n]) for n in ("term", "student_id", "course_id"))
    present, running = {*zip(term, student, strict=True)}, {*zip(term, course, strict=True)}
    taken, terms = {*zip(term, student, course, strict=True)}, {*term}
    return len(own) > 0 and all(
        any((t, s) in present and (t, c) in running and (t, s, c) not in taken for t in terms)
        for s, c in zip(own["student_id"], own["course_id"], strict=True)
    )
