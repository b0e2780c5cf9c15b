"""Names for course groups, made of their titles, in whatever language."""

import re
from collections import Counter

HAN = re.compile(r"[\u3400-\u9fff]+")
WORD = re.compile(r"[^\W\d_]{4,}")  # shorter words are mostly articles and numerals
PART = re.compile(r"((?<=[\s\u3400-\u9fff])([IVX]+|\d|[A-D])|[(（]\w[)）])$")
TITLES_IN_NAME = 2


def name_groups(groups: list[list[str]]) -> list[str]:
    """Each group lists its titles, the most representative first.

    A name is two whole titles, which read well in any language as single words do not. A title
    moves up when its words recur in the group and are rare outside it.
    """
    everywhere = Counter(word for titles in groups for title in titles for word in _words(title))
    return [_name(titles, everywhere) for titles in groups]


def _name(titles: list[str], everywhere: Counter[str]) -> str:
    here = Counter(word for title in titles for word in _words(title))

    def merit(title: str) -> float:
        shared = [(here[w] - 1) * (here[w] / everywhere[w]) ** 2 for w in _words(title)]
        return (1 + max(shared, default=0)) / (2 + titles.index(title))

    chosen: list[str] = []
    for title in sorted(titles, key=merit, reverse=True):
        name = _without_part(title, titles)
        if all(name != other and not _words(name) & _words(other) for other in chosen):
            chosen.append(name)
    return " · ".join(chosen[:TITLES_IN_NAME])


def _words(title: str) -> set[str]:
    """Chinese has no spaces, so every two neighbouring characters count as a word."""
    pairs = {run[i : i + 2] for run in HAN.findall(title) for i in range(len(run) - 1)}
    return pairs | set(WORD.findall(HAN.sub(" ", title).casefold()))


def _without_part(title: str, titles: list[str]) -> str:
    """Calculus I becomes Calculus when Calculus II is in the group too."""
    stems = [PART.sub("", each).strip() or each for each in titles]
    stem = stems[titles.index(title)]
    return stem if stems.count(stem) > 1 else title
