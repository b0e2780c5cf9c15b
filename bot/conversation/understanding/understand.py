"""From a message in a person's own words to a chat command and its arguments."""

from collections.abc import Iterable
from dataclasses import dataclass

from bot.conversation.understanding.courses import MOST_WORDS, NOBODY, CourseFinder, courses_of
from bot.conversation.understanding.intents import classifier
from bot.conversation.understanding.languages import language_asked
from bot.conversation.understanding.people import find_advisee
from bot.conversation.understanding.quantities import count_and_credits
from bot.conversation.understanding.readings import OFF_TOPIC, SURE, Message, Reading
from bot.conversation.understanding.subjects import subject_names
from bot.conversation.understanding.titles import Ids
from bot.conversation.understanding.vocabulary import COURSE, concepts_by_token, respell
from bot.conversation.understanding.wishes import turned_down
from bot.conversation.understanding.words import as_typed, split

NEVER_OFFERED = {OFF_TOPIC, "why", "again", "more", "thanks", "data", "consent", "start", "forget"}
HESITATION = frozenset(
    {"not", "what", "why", "if", "must", "whether", "stop", "should", "can", "will", "lead", "how"}
    | {"before", "intend", "past", "they", "who"}
)
STUDIES = ("grade", "average", "credit", "elective", "students", "alert")
ERASABLE = frozenset({"me", "account", "data", "all", "related", "login", "you"})
VIEWS = {"chart": ("me", "forecast", "atrisk", "assoc", "again"), "csv": ("atrisk", "again")}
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
    unwanted: tuple[Ids, ...] = ()  # those of the courses to leave out of a plan
    view: str | None = None  # chart or csv


def warm_up() -> None:
    """Loads and trains what the first message would otherwise wait for."""
    classifier()
    subject_names()


def understand(
    text: str,
    finder: CourseFinder,
    roles: frozenset[str],
    prefer: frozenset[str] = NOBODY,
    advisees: Iterable[str] = (),
) -> Understanding:
    words = split(text)[:MOST_WORDS]
    if not words:
        return Understanding()
    mentions, advisee = finder.mentions(words, prefer), find_advisee(words, advisees)
    reading = Message(words, roles).best_reading(mentions, advisee)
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
        student=person.on_record or as_typed(words[person.start : person.end]) if person else None,
        language=language_asked(words) if command == "language" else None,
        unknown_courses=tuple(
            as_typed(words[m.start : m.end]) for m in reading.mentions if not m.ids
        ),
        unwanted=courses_of(turned_down(words, reading.mentions)) if wants_plan else (),
        view=next((v for v, some in VIEWS.items() if command in some and reading.says(v)), None),
    )


def _decide(reading: Reading, text: str) -> tuple[str | None, tuple[str, ...]]:
    intent, score = reading.ranked[0]
    if reading.tokens == [COURSE]:
        return "course", ()
    if reading.person and reading.person.on_record and intent != "alerts":
        return "student", ()
    if intent == OFF_TOPIC or score < PLAUSIBLE:
        likeliest = tuple(name for name, _ in reading.ranked if name not in NEVER_OFFERED)[:3]
        return None, likeliest if _touches_on_studies(reading) else ()
    if intent in ("consent", "forget") and not _is_meant(intent, reading, text):
        return None, ("privacy",)
    offers = tuple(
        name for name, fit in reading.ranked[:3] if fit >= PLAUSIBLE and name not in NEVER_OFFERED
    )
    if score < SURE and score - reading.ranked[1][1] < CLEAR_LEAD:
        return None, offers
    return intent, ()


def _touches_on_studies(reading: Reading) -> bool:
    """Then it is better to ask back than to say that the message is off topic."""
    named = any(mention.ids and mention.exact for mention in reading.mentions)
    return (named or any(map(reading.says, STUDIES))) and not reading.says("elsewhere")


def _is_meant(intent: str, reading: Reading, text: str) -> bool:
    """Agreeing and erasing are never guessed: "I don't agree" has nearly the same words."""
    concepts = concepts_by_token([respell(token) for token in reading.tokens])
    if intent == "consent":
        said = frozenset().union(*concepts)
        return "agree" in said and not said & HESITATION and not {"?", "？"} & set(text)
    verb = next((i for i, names in enumerate(concepts) if "erase" in names), None)
    if verb is None or any("not" in names for names in concepts[max(verb - 3, 0) : verb]):
        return False
    return all(concepts) or any(names & ERASABLE for names in concepts[max(verb - 6, 0) :])
