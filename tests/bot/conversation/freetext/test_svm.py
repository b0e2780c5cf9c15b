import pytest
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC

from bot.conversation.freetext.features import features
from bot.conversation.freetext.svm import LinearSvm
from bot.conversation.freetext.vocabulary import phrases


def test_scores_are_those_of_scikit_learn():
    examples = [(intent, features(tokens)) for intent, tokens in phrases()[::8]]
    unseen = [features(tokens) for _, tokens in phrases()[1::80]]
    intents, messages = zip(*examples, strict=True)
    vectorizer = DictVectorizer(sparse=False)
    reference = LinearSVC(C=1.0, random_state=0).fit(vectorizer.fit_transform(messages), intents)
    model = LinearSvm(examples, cost=1.0)
    expected = reference.decision_function(vectorizer.transform(unseen))
    for message, scores in zip(unseen, expected, strict=True):
        by_intent = dict(zip(reference.classes_, scores, strict=True))
        assert model.scores(message) == pytest.approx(by_intent, abs=0.05)
