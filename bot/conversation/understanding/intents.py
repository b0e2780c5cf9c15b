"""A linear classifier of what a message asks for, trained from the phrase files on first use."""

import threading
from collections.abc import Iterable, Sequence
from functools import cache

from bot.conversation.understanding.features import features
from bot.conversation.understanding.vocabulary import Tokens, phrases, phrases_amid_chatter

_training = threading.Lock()


class Classifier:
    def __init__(self, examples: Iterable[tuple[str, Tokens]]) -> None:
        # Imported here, since the serving process must start without them.
        import numpy as np
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.svm import LinearSVC

        intents, messages = zip(*examples, strict=True)
        vectorizer = DictVectorizer(sort=False)
        table = vectorizer.fit_transform(map(features, messages))
        table.indices, table.indptr = table.indices.astype(np.int32), table.indptr.astype(np.int32)
        model = LinearSVC(C=1.0, dual=True, tol=0.01, random_state=0).fit(table, intents)
        self._intents: list[str] = model.classes_.tolist()
        self._rows: dict[str, int] = vectorizer.vocabulary_
        self._weights = np.ascontiguousarray(model.coef_.T)
        self._biases = model.intercept_

    def scores(self, tokens: Sequence[str]) -> dict[str, float]:
        """About 1 for an intent that clearly fits, and -1 or less for one that does not."""
        seen = {self._rows[name]: x for name, x in features(tokens).items() if name in self._rows}
        scores = list(seen.values()) @ self._weights[list(seen)] + self._biases
        return dict(zip(self._intents, scores.tolist(), strict=True))


def classifier() -> Classifier:
    with _training:
        return _trained()


@cache
def _trained() -> Classifier:
    return Classifier([*phrases(), *phrases_amid_chatter()])
