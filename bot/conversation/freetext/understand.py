"""From a message in a person's own words to a chat command and its arguments."""

from dataclasses import dataclass

from bot.conversation.freetext.courses import MOST_WORDS, NOBODY, CourseFinder, courses_of
from bot.conversation.freetext.intents import classifier
from bot.conversation.freetext.languages import language_asked
from bot.conversation.freetext.quantities import count_and_credits
from bot.conversation.freetext.readings import OFF_TOPIC, SURE, Message, Reading
from bot.conversation.freetext.subjects import subject_names
from bot.conversation.freetext.titles import Ids
from bot.conversation.freetext.vocabulary import COURSE, concepts_by_token, respell
from bot.conversation.freetext.words import as_typed, split

NEVER_OFFERED = {OFF_TOPIC, "why", "again", "more", "thanks", "data", "consent", "start", "forget"}
HESITATION = frozenset(
    {"not", "what", "why", "if", "must", "whether", "stop", "should", "can", "will", "lead", "how"}
    | {"before", "intend", "past", "they", "who"}
)
# In the classifier's scores, as SURE is.
PLAUSIBLE = -0.6
CLEAR_LEAD = 0.1


@dataclass(frozen=True)
class Understanding:
    """With no command and no alternatives, the message is off topic."""

    command: str | None = None
    alternatives: tuple[str, ...] = ()
    courses: tuple[Ids, ...] = ()
    count: int | None = None
    credits: float | None = None
    student: str | None = None  # the id or name, as typed
    language: str | None = None  # the one asked for
    unknown_courses: tuple[str, ...] = ()  # as typed: named, but not in the catalogue


def warm_up() -> None:
    """Loads and trains what the first message would otherwise wait for."""
    classifier()
    subject_names()


def understand(
    text: str, finder: CourseFinder, roles: frozenset[str], prefer: frozenset[str] = NOBODY
) -> Understanding:
    words = split(text)[:MOST_WORDS]
    if not words:
        return Understanding()
    reading = Message(words, roles).best_reading(finder.mentions(words, prefer))
    command, alternatives = _decide(reading, text)
    if command is None and not alternatives:
        return Understanding()
    wants_plan = bool({"electives", "again"} & {command, *alternatives})
    count, credits = count_and_credits(reading.tokens) if wants_plan else (None, None)
    person = reading.person
    return Understanding(
        command=command,
        alternatives=alternatives,
        courses=courses_of(reading.mentions),
        count=count,
        credits=credits,
        student=as_typed(words[person.start : person.end]) if person else None,
        language=language_asked(words) if command == "language" else None,
        unknown_courses=tuple(
            as_typed(words[m.start : m.end]) for m in reading.mentions if not m.ids
        ),
    )


def _decide(reading: Reading, text: str) -> tuple[str | None, tuple[str, ...]]:
    intent, score = reading.ranked[0]
    if reading.tokens == [COURSE]:
        return "course", ()
    if intent == OFF_TOPIC or score < PLAUSIBLE:
        return None, ()
    if intent in ("consent", "forget") and not _is_meant(intent, reading, text):
        return None, ("privacy",)
    offers = tuple(
        name for name, fit in reading.ranked[:3] if fit >= PLAUSIBLE and name not in NEVER_OFFERED
    )
    if score < SURE and score - reading.ranked[1][1] < CLEAR_LEAD:
        return None, offers
    return intent, ()


def _is_meant(intent: str, reading: Reading, text: str) -> bool:
    """Agreeing and erasing are never guessed: "I don't agree" has nearly the same words."""
    concepts = concepts_by_token([respell(token) for token in reading.tokens])
    if intent == "consent":
        said = frozenset().union(*concepts)
        return "agree" in said and not said & HESITATION and not {"?", "？"} & set(text)
    verb = next((i for i, names in enumerate(concepts) if "erase" in names), None)
    return verb is not None and not any("not" in n for n in concepts[max(verb - 3, 0) : verb])
