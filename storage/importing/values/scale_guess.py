"""Which scale a set of grades looks like. A guess is proposed, and never applied unsaid."""

from collections.abc import Mapping
from dataclasses import dataclass

from storage.importing.options import Grading, Importing
from storage.importing.values.results import Grader
from storage.importing.vocabulary import number, shipped

# The highest mark of common numeric scales, with the pass mark that is usual on each.
USUAL_PASS = {4: 1, 4.3: 1.7, 5: 1, 7: 4, 10: 5, 20: 10, 30: 18}
STRAY_SHARE = 0.01  # so many marks may be typing errors or codes such as 999


@dataclass(frozen=True)
class ScaleGuess:
    settings: dict[str, object]  # for [grading]
    doubt: str = ""


def guess_scale(grades: Mapping[str, int], headers: str) -> ScaleGuess:
    """`grades` counts each grade as written. The headers' language settles a tie."""
    graders = {name: Grader(Grading(scale=name), Importing()) for name in shipped("scales")}
    marks = sorted((mark, n) for text, n in grades.items() if (mark := number(text)) is not None)
    words = {text: n for text, n in grades.items() if number(text) is None}
    known = {
        name: sum(
            n
            for text, n in words.items()
            if grader.read(text).mark >= 0 and grader.read(text).earns_credit
        )
        for name, grader in graders.items()
    }
    total = sum(n for _, n in marks)
    if max(known.values()) >= max(total, 1):
        return _by_words(known, graders, words, headers)
    if not marks:
        return ScaleGuess({}, "These files hold no marks, so the scale is unknown")
    strays = total * STRAY_SHARE
    while marks[-1][1] <= strays and len(marks) > 1 and marks[-1][0] > 1.5 * marks[-2][0]:
        strays -= marks.pop()[1]
    return _by_range(marks[0][0], marks[-1][0], headers)


def _by_words(
    known: dict[str, int], graders: dict[str, Grader], words: Mapping[str, int], headers: str
) -> ScaleGuess:
    misfits = {
        name: sum(n for text, n in words.items() if graders[name].read(text).fault)
        for name in graders
        if known[name]
    }
    fitting = [name for name in misfits if misfits[name] == min(misfits.values())]
    if "taiwan-letter" in fitting and any("\u3400" <= letter <= "\u9fff" for letter in headers):
        fitting.sort(key=lambda name: name != "taiwan-letter")
    elif "ects" in fitting and not any(text[-1] in "+-" for text in words if len(text) == 2):
        fitting.sort(key=lambda name: name not in ("us-letter", "ects"))
    doubt = (
        f"The grades also fit {', '.join(fitting[1:])}, with other values" if fitting[1:] else ""
    )
    return ScaleGuess({"scale": fitting[0]}, doubt)


def _by_range(low: float, high: float, headers: str) -> ScaleGuess:
    seen = f"Marks run from {low:g} to {high:g}"
    if max(USUAL_PASS) < high <= 100:
        return ScaleGuess({"scale": "percent"}, f"{seen}; 60 is taken to pass")
    if 20 < high <= 30 and "voto" in headers.casefold():
        return ScaleGuess({"scale": "italian"})
    if high <= 5 and any(word in headers.casefold() for word in ("note", "prüfung", "matrikel")):
        return ScaleGuess({"scale": "german"}, f"{seen}; 1 is taken to be best and 4 to pass")
    top = next((top for top in USUAL_PASS if high <= top), high)
    return ScaleGuess(
        {"min": 0, "max": top, "pass": USUAL_PASS.get(top, round(0.6 * top))},
        f"{seen}, but no file says which mark passes, or whether low marks are good",
    )
