"""Makes weights.safetensors from the examples: `python -m bot.conversation.crisis.training`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from scipy.sparse import csr_array
from sklearn.svm import SVC

from bot.config import Settings
from bot.conversation.crisis.passages import passages, plain
from bot.conversation.crisis.scorer import SLOTS, WEIGHTS, Scorer, likeness, wording
from bot.conversation.freetext.vocabulary import DATA, sections
from bot.meaning.encoder import Vectors
from bot.meaning.model import load

EXAMPLES = Path(__file__).with_name("examples")
LABELS = ("crisis", "figure", "ordinary")
COURSES = {
    "en": ("Statistics", "CS 101", "Organic Chemistry", "Networks", "History", "MATH240", "Law"),
    "zh": ("统计学", "程序设计", "有机化学", "会计", "普通物理"),
}
PENALTY = 3.0
# Added to each machine's own bias, since a miss costs more than a false alarm.
LEAN_ALONE, LEAN_WITH_MEANING = 0.0, 0.1


@dataclass(frozen=True)
class Example:
    label: str
    kind: str
    text: str


def examples() -> Iterator[Example]:
    """Those written for this check, and every third phrase that the bot is taught to answer."""
    for label in LABELS:
        kind = ""
        for line in (EXAMPLES / f"{label}.txt").read_text(encoding="utf-8").splitlines():
            if line.startswith("#"):
                kind = line[1:].strip()
            elif line:
                yield Example(label, kind, line)
    for file in sorted(DATA.glob("phrases-*.txt")):
        for number, (intent, phrase) in enumerate(list(sections(file.name))[::3]):
            courses = COURSES["en" if phrase.isascii() else "zh"]
            course = courses[number % len(courses)]
            yield Example("ordinary", intent, phrase.format(course=course, id="S1", name="Lin"))


def fit(known: Sequence[Example], encode: Callable[[list[str]], Vectors]) -> Scorer:
    # Every passage of a harmless message is harmless; of a crisis, only the whole is known.
    labels = {p: False for each in known if each.label != "crisis" for p in passages(each.text)}
    labels |= {plain(each.text): True for each in known if each.label == "crisis"}
    texts, is_crisis = list(labels), list(labels.values())
    words, vectors = _table(texts), encode(texts)
    shared_words = (words @ words.T).toarray()

    def machine(kernel: Vectors, lean: float) -> tuple[Vectors, SVC]:
        fitted = SVC(C=PENALTY, kernel="precomputed").fit(kernel, is_crisis)
        weights = fitted.dual_coef_[0] @ words[fitted.support_]
        return np.append(weights, fitted.intercept_ + lean), fitted

    alone, _ = machine(shared_words, LEAN_ALONE)
    beside, both = machine(shared_words + likeness(vectors, vectors), LEAN_WITH_MEANING)
    return Scorer(alone, beside, vectors[both.support_], both.dual_coef_[0])


def _table(texts: list[str]) -> csr_array:
    rows = [wording(text) for text in texts]
    sizes = np.array([len(row) for row in rows])
    values = np.repeat(np.maximum(sizes, 1) ** -0.5, sizes).astype(np.float32)
    return csr_array((values, np.concatenate(rows), [0, *sizes.cumsum()]), (len(rows), SLOTS))


def main() -> None:
    scorer = fit(list(examples()), load(Settings()).encode)
    save_file({name: x.astype(np.float16) for name, x in vars(scorer).items()}, WEIGHTS)


if __name__ == "__main__":
    main()
