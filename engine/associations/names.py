"""Names for course groups, made of their titles' own words, in whatever language."""

import re
from collections import Counter

HAN = re.compile(r"[\u3400-\u9fff]+")
WORD = re.compile(r"[^\W\d_]{4,}")  # shorter words are mostly articles and numerals
TITLES_IN_NAME = 2


def name_groups(groups: list[list[str]]) -> list[str]:
    """Each group lists its titles, most typical first.

    A name is the titles that best stand for the group: those whose words recur in it and are
    rare outside it. Whole titles read well in any language, which single words do not.
    """
    words = [[_words(title) for title in titles] for titles in groups]
    everywhere = Counter(word for group in words for title in group for word in title)
    return [_name(titles, each, everywhere) for titles, each in zip(groups, words, strict=True)]


def _name(titles: list[str], words: list[set[str]], everywhere: Counter[str]) -> str:
    here = Counter(word for title in words for word in title)
    worth = {word: (count - 1) * (count / everywhere[word]) ** 2 for word, count in here.items()}
    left, chosen = list(range(len(titles))), list[int]()
    while left and len(chosen) < TITLES_IN_NAME:
        best = max(
            left, key=lambda i: sum(worth[w] for w in sorted(words[i])) / (len(words[i]) + 1)
        )
        chosen.append(best)
        left = [i for i in left if i != best and not words[i] & words[best]]
    return " · ".join(_without_part(titles[i], titles) for i in chosen)


def _words(title: str) -> set[str]:
    """Chinese has no spaces, so every two neighbouring characters count as a word."""
    pairs = {run[i : i + 2] for run in HAN.findall(title) for i in range(len(run) - 1)}
    return pairs | set(WORD.findall(HAN.sub(" ", title).casefold()))


PART = re.compile(
    r"(?<=\w\w)(\s+([IVX]+|\d|[A-D])|(?<=[\u3400-\u9fff])([IVX]+|\d|[A-D])|\s*[(（]\w[)）])$"
)


def _without_part(title: str, titles: list[str]) -> str:
    """ "Calculus I" stands for "Calculus" when "Calculus II" is in the group too."""
    stem = PART.sub("", title)
    return stem if sum(PART.sub("", other) == stem for other in titles) > 1 else title
