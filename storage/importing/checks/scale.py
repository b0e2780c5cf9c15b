"""Whether the marks suit the scale, above all one that the operator never chose."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from storage.errors import Refusal
from storage.importing.options import Grading, Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import Grader
from storage.importing.values.scale_guess import guess_scale
from storage.importing.vocabulary import number

# So many marks, none above this, are not per cent.
TELLING_MARKS, SMALL_SCALE = 30, 30
# Fewer tell if they differ and are out of 10, and fewer still if they are like 3.7.
TELLING_OUT_OF_TEN, TELLING_POINTS = 10, 3
# Of so many marks, more than this share hardly fail. Fewer marks get a note.
TELLING_FAILS, USUAL_FAILS, NOTED_FAILS = 100, 1 / 3, 10


def check_assumptions(parts: Sequence[Part], grading: Grading, importing: Importing) -> list[str]:
    """Refuses, or returns notes where the marks are too few to tell."""
    notes = _check_percent(parts) if grading.is_assumed else []
    if notes or grading.model_fields_set & {"scale", "pass_mark"}:
        return notes
    counts = [(part.source, *fails_by_mark([part], grading, importing)) for part in parts]
    counts.append(("These files", sum(c[1] for c in counts), sum(c[2] for c in counts)))
    for source, fails, marks in counts:
        if fails > USUAL_FAILS * marks and marks >= NOTED_FAILS:
            doubt = (
                f"{source}: no pass mark is set, and {fails:,} of {marks:,} marks would fail at "
                f"the default. Add `pass = {grading.bounds[2]:g}` under [grading] if that is the "
                "lowest mark that passes, or the same line with your own pass mark."
            )
            if marks >= TELLING_FAILS:
                raise Refusal(f"{doubt} Nothing was imported.")
            notes = notes or [doubt]
    return notes


def fails_by_mark(parts: Sequence[Part], grading: Grading, importing: Importing) -> tuple[int, int]:
    """How many marks fail for lying below the pass mark and no other reason, and of how many."""
    grader = Grader(grading, importing)
    lenient = Grader(grading.model_copy(update={"pass_mark": grader.scale.worst}), importing)
    fails = marks = 0
    for frame in (part.frame for part in parts if "grade" in part.frame):
        group, written = cells.combinations([frame[n] for n in ("grade", "status") if n in frame])
        for cell, rows in zip(written, np.bincount(group).tolist(), strict=True):
            result = grader.read(*cell)
            marks += rows * (not np.isnan(result.mark))
            fails += rows * (result.outcome != lenient.read(*cell).outcome)
    return fails, marks


def check_magnitude(part: Part, grader: Grader) -> None:
    """Grade points, or cells shown as 85% that hold 0.85, lie on the scale and would all fail."""
    marks, scale = _marks([part]), grader.scale
    is_tiny = len(marks) >= TELLING_MARKS and 0 < marks.max() <= scale.max / 20
    if is_tiny and not scale.passes(marks.max()):
        raise Refusal(
            f"{part.source}: all {len(marks):,} marks lie from {marks.min():g} to "
            f"{marks.max():g} on a scale to {scale.max:g}, like grade points or cells formatted "
            "as per cent. Export the marks as plain numbers, or correct [grading]."
        )


def _marks(parts: Sequence[Part]) -> NDArray[np.float64]:
    columns = [part.frame["grade"] for part in parts if "grade" in part.frame]
    marks = np.concatenate([[], *(cells.lookup(column, number, float) for column in columns)])
    return np.asarray(marks[~np.isnan(marks)], dtype=float)


def _check_percent(parts: Sequence[Part]) -> list[str]:
    """On the default scale, marks out of 10 would all be fails."""
    marks = _marks(parts)
    if not 0 < marks.max(initial=0) <= SMALL_SCALE:
        return []
    different = np.unique(marks)
    headers = " ".join(name for part in parts for name in part.mapping)
    guess = guess_scale({f"{mark:f}": 1 for mark in different}, headers).settings
    lines = (
        f'`scale = "{guess["scale"]}"`'
        if "scale" in guess
        else f"`min = 0`, `max = {guess['max']}` and `pass = MARK`, with the mark that just passes "
        "(and `low_is_good = true` if 1 is best)"
    )
    doubt = (
        f"The marks lie from {marks.min():g} to {marks.max():g}, so all would fail on the default "
        f"scale of 0 to 100. Set the scale, like {lines}, under [grading], or "
        '`scale = "percent"` if that is right; `coursewise init FILE` proposes a scale.'
    )
    are_points = marks.max() <= 5 and (different % 1).any()
    enough = TELLING_POINTS if are_points else TELLING_OUT_OF_TEN
    is_small = marks.max() <= 10 and len(different) > 1 and len(marks) >= enough
    if is_small or len(marks) >= TELLING_MARKS:
        raise Refusal(doubt)
    return [doubt]
