"""What the classifier sees of a message."""

from collections.abc import Sequence
from itertools import combinations, pairwise

from bot.conversation.understanding.quantities import mask_numbers
from bot.conversation.understanding.vocabulary import COURSE, ID, NAME, NUMBER, concepts, respell
from bot.conversation.understanding.words import is_han, stem

PLACEHOLDERS = {COURSE: COURSE, NAME: "PERSON", ID: "PERSON", NUMBER: NUMBER}
STRANGE = "?"
# The concepts that say nothing of what a message is about.
GRAMMAR = frozenset(
    {"is", "me", "we", "you", "they", "it", "preposition", "and", "what", "who", "how", "how_much"}
    | {"when", "where", "whether", "will", "can", "should", "must", "want", "not", "show", "all"}
    | {"best", "now", "limit", "elsewhere", "filler", NUMBER}
)
# Each kind of feature is scaled to this length, so that a long message's many pairs of concepts
# do not drown its words.
WEIGHTS = {"word": 1.1, "words": 0.6, "concept": 1.0, "next": 0.8, "with": 0.7, "shape": 0.7}


def features(tokens: Sequence[str]) -> dict[str, float]:
    """Concepts are shared by the three languages, so a phrase in one teaches the others."""
    tokens, _ = mask_numbers([respell(token) for token in tokens])
    pieces = [
        (tokens[start:end], names or {PLACEHOLDERS.get(tokens[start], STRANGE)})
        for start, end, names in concepts(tokens)
    ]
    said = [(piece, names) for piece, names in pieces if names != {"filler"}]
    meanings = [names for _, names in said]
    present = sorted({name for names in meanings for name in names} - {STRANGE})
    stems = [stem(token) for token in tokens]
    strange = sum(0.5 if is_han(piece[0]) else 1 for piece, names in said if STRANGE in names)
    groups = {
        "word": ["".join(map(stem, piece)) for piece, _ in pieces],
        "words": [f"{a} {b}" for a, b in pairwise(["^", *stems, "$"])],
        "concept": present,
        "next": [
            f"{a} {b}" for one, two in pairwise([{"^"}, *meanings, {"$"}]) for a in one for b in two
        ],
        "with": [f"{a} {b}" for a, b in combinations(present, 2)],
        "shape": [
            f"courses {min(tokens.count(COURSE), 2)}",
            f"topics {min(len(set(present) - GRAMMAR), 2)}",
            f"length {min(len(said), 4)}",
            f"strange {min(round(4 * strange / max(len(said), 1)), 2)}",
        ],
    }
    return {
        f"{kind}:{name}": WEIGHTS[kind] / max(len(set(names)), 2) ** 0.5
        for kind, names in groups.items()
        for name in sorted(set(names))
    }
