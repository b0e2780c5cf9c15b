"""Sets aside rows in a mistyped term, which would otherwise become the university's latest."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from storage.exports.options import Importing
from storage.exports.parts import Part
from storage.exports.results import Fault, setting
from storage.exports.terms import Calendar, Place
from storage.exports.vocabulary import fold

FEW = 0.25  # of the rows of the largest term
LONGEST_GAP = 4  # years; exports may skip some, and registration runs ahead
USUAL_TERMS, MOST_TERMS = 4, 6  # in a year whose terms are counted from 1


def reject_stray_terms(
    parts: Sequence[Part], stored: Mapping[str, int], importing: Importing
) -> None:
    """`stored` counts the attempts of each term in the store."""
    columns = [
        (part, name)
        for part in parts
        for name in ("term", "end_term")
        if part.kind in ("grades", "wide") and name in part.frame
    ]
    rows = Counter(stored)
    for part, name in columns:
        rows.update({label: n for label, n in part.frame[name].value_counts().items() if n})
    calendar = Calendar(rows, importing)
    places = {label: place for label in rows if (place := calendar.place(label))}
    sizes: Counter[Place] = Counter()
    for label, place in places.items():
        sizes[place] += rows[label]
    strays = {*_strays(sizes)}
    strays -= {places.get(label) for label in stored}
    confirmed = {*map(fold, importing.terms)}

    def check(label: str) -> Fault | None:
        if places.get(label) not in strays or fold(label) in confirmed:
            return None
        line = setting("exports.terms", label, f'"{label}"')
        remedy = f"Correct it or, if it is right, add {line}"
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
