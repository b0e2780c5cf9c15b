"""From a message in a person's own words to what each of its questions asks, and about what."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from bot.conversation.understanding.clauses import MOST_QUESTIONS, clauses, questions
from bot.conversation.understanding.courses import MOST_WORDS
from bot.conversation.understanding.parts import Part, masked
from bot.conversation.understanding.readings import Context, Reading, read
from bot.conversation.understanding.slots import frames, strange
from bot.conversation.understanding.subjects import subject_names
from bot.conversation.understanding.vocabulary import concepts_by_token
from bot.words import Word, Words, as_typed, split, texts

if TYPE_CHECKING:
    from bot.meaning.encoder import Encoder

SMALL_TALK = frozenset({"aside", "thanks", "yes", "no", "/start"})
# In the classifier's scores, which run from about 0 (no) to 1 (yes).
SURE = 0.32
CLEAR_LEAD = 0.09
PER_STRANGE_WORD = 0.08
PLAUSIBLE = 0.12
OTHER_ROLE = 0.15  # taken off the score of a command that this person may not use

Ranked = list[tuple[str, float]]


@dataclass(frozen=True)
class Question:
    words: Words
    parts: list[Part]
    ranked: Ranked  # the intents, best first
    as_own: Ranked  # the same, had the student in it asked about themselves

    @property
    def intent(self) -> str:
        return self.ranked[0][0]

    @property
    def score(self) -> float:
        return self.ranked[0][1]

    @property
    def is_sure(self) -> bool:
        """Views of one command are no rivals, since its answer holds much of each."""
        own = _family(self.intent)
        rival = next(score for intent, score in self.ranked if _family(intent) != own)
        support = self.score + max(0, self.ranked[1][1] / 3) * (_family(self.ranked[1][0]) == own)
        needed = SURE + PER_STRANGE_WORD * min(self.strange_words(), 2)
        return support >= needed and support - rival >= CLEAR_LEAD

    def strange_words(self) -> float:
        """Those that no phrasing has may be what the question is about."""
        unusual = strange(self.words)
        return sum(0.5 if self.words[i].han else 1 for i in self.places_asking() if unusual[i])

    @property
    def kinds(self) -> set[str]:
        return {part.kind for part in self.parts}

    @property
    def pattern(self) -> str:
        """The folded words, spaced, with a placeholder for each part."""
        return " ".join(texts(masked(self.words, self.parts)))

    def is_only(self, kind: str) -> bool:
        return [(p.kind, p.end - p.start) for p in self.parts] == [(kind, len(self.words))]

    def says(self, concept: str) -> bool:
        said = concepts_by_token(texts(masked(self.words, self.parts)))
        return any(concept in names for names in said)

    def taken_as(self, intent: str) -> "Question":
        return replace(self, ranked=[(intent, 1.0)])

    def places_asking(self) -> set[int]:
        """The words of the question itself, less its parts and the statements around it."""
        stretches = clauses(self.words, self.parts)
        asking = [(a, b) for a, b, asks in stretches if asks] or [(0, len(self.words))]
        places = {i for start, end in asking for i in range(start, end)}
        return places - {i for part in self.parts for i in range(part.start, part.end)}

    def of_kind(self, kind: str) -> list[Part]:
        return [part for part in self.parts if part.kind == kind]

    def said(self, part: Part) -> str:
        return as_typed(self.words[part.start : part.end])


def warm_up(encoder: "Encoder | None") -> None:
    """Loads what the first message would otherwise wait for."""
    from bot.conversation.understanding.learning import learnt

    learnt(encoder)
    subject_names()
    frames()


def understand(
    text: str, context: Context, encoder: "Encoder | None", may_use: Callable[[str], bool]
) -> list[Question]:
    # Imported here, since the serving process must start without NumPy.
    from bot.conversation.understanding.learning import learnt

    words, model = split(text)[:MOST_WORDS], learnt(encoder)
    if not words:
        return [Question(words, [], [("aside", 1.0), ("/help", 0.0)], [])]
    reading = read(words, context, model.familiarity)
    spans = questions(words, reading.parts)[: MOST_QUESTIONS + 1]
    pieces = [_Piece(words[start:end], _within(reading, start, end)) for start, end in spans]
    if len(pieces) > 1:
        pieces.append(_Piece(words, reading))
    versions = list(dict.fromkeys(version for piece in pieces for version in piece.versions()))
    ranked = {
        version: sorted(
            ((name, x if may_use(name) else x - OTHER_ROLE) for name, x in scores.items()),
            key=lambda pair: -pair[1],
        )
        for version, scores in zip(versions, model.scores(versions), strict=True)
    }
    *several, whole = (piece.question(ranked) for piece in pieces)
    asked = [each for each in several if each.intent not in SMALL_TALK]
    is_one = len({(each.intent, each.intent == "/electives" or id(each)) for each in asked}) < 2
    if is_one or (
        not any(each.is_sure for each in asked[1:]) and whole.is_sure and not asked[0].is_sure
    ):
        return [whole]
    return asked


Version = tuple[Word, ...]


@dataclass(frozen=True)
class _Piece:
    """One question with whatever is said around it."""

    words: Words
    reading: Reading

    def versions(self) -> list[Version]:
        return [self._named(), self._plain(), self._bare(), self._as_own()]

    def question(self, ranked: dict[Version, Ranked]) -> Question:
        named, plain, bare, as_own = (ranked[version] for version in self.versions())
        if self._is_plain_speech(named[0], plain[0]):
            return Question(self.words, self.reading.plain, plain, as_own)
        stands_alone = bare[0][0] not in (*SMALL_TALK, "again", "why", "more", "off_topic")
        # A question that names what it is about is not overruled by the reason given for it.
        is_whole = bare[0][1] > 2 * SURE and any(word.text.isupper() for word in self._bare())
        lead = 2 * CLEAR_LEAD * (named[0][1] > SURE)
        if stands_alone and (is_whole or bare[0][1] > named[0][1] + lead):
            named = bare
        return Question(self.words, self.reading.parts, named, as_own)

    def _is_plain_speech(self, named: tuple[str, float], plain: tuple[str, float]) -> bool:
        """A loose match may be meant as it stands: "switch to English"."""
        doubtful = self.reading.doubtful
        if not doubtful:
            return False
        is_guess = not any(part.values or self._is_capitalised(part) for part in doubtful)
        has_place = all(part.kind in frames().kinds[named[0]] for part in doubtful)
        if named[0] == plain[0]:
            return is_guess and not has_place
        if not is_guess and named[1] > SURE and frames().kinds[plain[0]] - {"number"}:
            return not plain[0].startswith("/") and plain[1] > named[1]
        if plain[0] == "off_topic" and has_place and named[1] > 3 * SURE:  # "I love cars"
            return False
        return plain[1] + (SURE / 2 if is_guess or not has_place else 0) > min(named[1], 0.8)

    def _is_capitalised(self, part: Part) -> bool:
        typed = self.words[part.end - 1].typed
        return typed.isupper() or (typed[0].isupper() and part.end > 1)

    def _named(self) -> Version:
        return tuple(masked(self.words, self.reading.parts))

    def _plain(self) -> Version:
        return tuple(masked(self.words, self.reading.plain))

    def _bare(self) -> Version:
        """Without the statements around the question, which blur its meaning."""
        asking = [(a, b) for a, b, asks in clauses(self.words, self.reading.parts) if asks]
        if len(asking) != 1:
            return self._named()
        (start, end), *_ = asking
        return tuple(masked(self.words[start:end], _within(self.reading, start, end).parts))

    def _as_own(self) -> Version:
        """“What did she fail?” as “what did I fail?”, so that no phrasing is needed twice."""
        student = next((part for part in self.reading.parts if part.kind == "student"), None)
        if student is None:
            return self._named()
        last = self.words[student.end - 1]
        owns = last.possessive or last.text in ("his", "her")
        me = split("我" if any(word.han for word in self.words) else "my" if owns else "I")
        asking = self._bare() if "STUDENT" in texts(self._bare()) else self._named()
        return tuple(me[0] if word.text == "STUDENT" else word for word in asking)


def _within(reading: Reading, start: int, end: int) -> Reading:
    def moved(parts: Sequence[Part]) -> list[Part]:
        inside = (part for part in parts if start <= part.start < end)
        return [replace(part, start=part.start - start, end=part.end - start) for part in inside]

    return Reading(moved(reading.parts), moved(reading.doubtful))


def _family(intent: str) -> str:
    """The command, or "" for what is answered with none."""
    return intent.split()[0] if intent.startswith("/") else ""
