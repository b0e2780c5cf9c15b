"""From a message in a person's own words to a chat command and its arguments."""

from dataclasses import dataclass

from bot.conversation.freetext.courses import MOST_WORDS, NOBODY, CourseFinder, courses_of
from bot.conversation.freetext.intents import classifier
from bot.conversation.freetext.mentions import Mention
from bot.conversation.freetext.people import Person, find_person
from bot.conversation.freetext.quantities import count_and_credits
from bot.conversation.freetext.subjects import subject_names
from bot.conversation.freetext.titles import Ids
from bot.conversation.freetext.vocabulary import COURSE, ID, concepts_by_token, respell
from bot.conversation.freetext.words import Words, as_typed, split, texts

OFF_TOPIC = "off_topic"
FOR_ROLE = {
    "student": {"me", "forecast", "electives", "whatif"},
    "teacher": {"atrisk", "alerts"},
    "advisor": {"atrisk", "alerts", "assoc", "clusters", "student"},
}
ABOUT_COURSES = {"forecast", "electives", "whatif", "atrisk", "assoc", "course", "again", "why"}
NEVER_OFFERED = {OFF_TOPIC, "why", "again", "more", "thanks", "data", "consent", "start", "forget"}
# In the classifier's scores, which run from about -1 (no) to 1 (yes).
ROLE_BONUS = 0.15
PLAUSIBLE = -0.6
SURE = -0.2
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


@dataclass(frozen=True)
class Reading:
    """One way to take a message's doubtful words, and the intents that follow, best first."""

    tokens: list[str]
    mentions: list[Mention]
    person: Person | None
    ranked: list[tuple[str, float]]

    @property
    def intent(self) -> str:
        return self.ranked[0][0]

    @property
    def score(self) -> float:
        return self.ranked[0][1]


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
    reading = _best_reading(words, finder.mentions(words, prefer), roles)
    command, alternatives = _decide(reading)
    if command is None and not alternatives:
        return Understanding()
    wants_plan = bool({"electives", "again", "whatif"} & {command, *alternatives})
    count, credits = count_and_credits(reading.tokens) if wants_plan else (None, None)
    person = reading.person
    return Understanding(
        command=command,
        alternatives=alternatives,
        courses=courses_of(reading.mentions),
        count=count,
        credits=credits,
        student=as_typed(words[person.start : person.end]) if person else None,
        language=_language(words) if command == "language" else None,
        unknown_courses=tuple(
            as_typed(words[m.start : m.end]) for m in reading.mentions if not m.ids
        ),
    )


def _best_reading(words: Words, mentions: list[Mention], roles: frozenset[str]) -> Reading:
    reading = _read(words, mentions, None, roles)
    if not all(mention.exact for mention in mentions):
        # The words may be meant as they stand: "switch to English", "who won the game".
        plain = _read(words, [mention for mention in mentions if mention.exact], None, roles)
        courseless = plain.intent not in ABOUT_COURSES | {OFF_TOPIC}
        if reading.intent not in ABOUT_COURSES or (
            courseless and plain.score > (0 if plain.intent == "language" else reading.score)
        ):
            reading = plain if reading.intent != OFF_TOPIC else reading
    person = find_person(words, reading.mentions)
    return _with_person(words, reading, person, roles) if person else reading


def _with_person(words: Words, plain: Reading, person: Person, roles: frozenset[str]) -> Reading:
    """Strange words are a student, a course that does not exist, or neither."""
    if not (person.clear or "advisor" in roles):
        return plain
    named = _read(words, plain.mentions, person, roles)
    fits = named.intent in ("student", "again") and named.score > SURE
    if not person.clear:
        return named if fits and named.score > plain.score + 0.3 else plain
    unknown = Mention(person.start, person.end, (), exact=False)
    course = _read(words, sorted([*plain.mentions, unknown], key=lambda m: m.start), None, roles)
    if fits and (named.score + ROLE_BONUS * ("advisor" in roles) >= course.score):
        return named
    if person.placeholder == ID or person.end - person.start > 1:
        is_code = person.placeholder == ID and words[person.start].text.isalpha()
        if course.intent in ABOUT_COURSES and course.score > (SURE if is_code else plain.score):
            return course
    return named if fits or person.placeholder == ID else plain


def _read(
    words: Words, mentions: list[Mention], person: Person | None, roles: frozenset[str]
) -> Reading:
    tokens = list(texts(words))
    masks = [(mention.start, mention.end, COURSE) for mention in mentions]
    masks += [(person.start, person.end, person.placeholder)] if person else []
    for start, end, placeholder in sorted(masks, reverse=True):
        tokens[start:end] = [placeholder]
    scores = classifier().scores(tokens)
    allowed = set().union(*(FOR_ROLE.get(role, ()) for role in roles))
    for intent in set().union(*FOR_ROLE.values()) - allowed:
        scores[intent] -= ROLE_BONUS
    return Reading(tokens, mentions, person, sorted(scores.items(), key=lambda pair: -pair[1]))


def _decide(reading: Reading) -> tuple[str | None, tuple[str, ...]]:
    intent, score = reading.ranked[0]
    if intent == OFF_TOPIC or score < PLAUSIBLE:
        return None, ()
    if intent in ("consent", "forget") and not _is_meant(intent, reading.tokens):
        return None, ("privacy",)
    offers = tuple(
        name for name, fit in reading.ranked[:3] if fit >= PLAUSIBLE and name not in NEVER_OFFERED
    )
    if score < SURE and score - reading.ranked[1][1] < CLEAR_LEAD:
        return None, offers
    return intent, ()


def _is_meant(intent: str, tokens: list[str]) -> bool:
    """Agreeing and erasing are never guessed: "I don't agree" has nearly the same words."""
    concepts = concepts_by_token([respell(token) for token in tokens])
    said = frozenset().union(*concepts)
    if intent == "consent":
        return "agree" in said and not said & {
            "not",
            "what",
            "why",
            "if",
            "must",
            "whether",
            "stop",
        }
    places = [i for i, names in enumerate(concepts) if "erase" in names]
    return bool(places) and not any("not" in n for n in concepts[max(places[0] - 3, 0) : places[0]])


def _language(words: Words) -> str | None:
    """The last one named that is not being turned down."""
    concepts = concepts_by_token([respell(token) for token in texts(words)])
    traditional = any(word.han and word.typed != word.text for word in words)
    tags = {"english": "en", "simplified": "zh-Hans", "traditional": "zh-Hant"}
    tags["chinese"] = "zh-Hant" if traditional else "zh-Hans"
    wanted, refused, refusing = [], [], False
    for position, names in enumerate(concepts):
        if position and names == concepts[position - 1]:
            continue
        if named := [name for name in tags if name in names]:
            after = frozenset().union(*concepts[position + 1 : position + 4])
            (refused if refusing or "unreadable" in after else wanted).append(named[0])
        turns_down = (
            bool(names & {"not", "unreadable", "instead"}) or words[position].text == "from"
        )
        refusing = turns_down or (refusing and not named and "switch" not in names)
    if not wanted:
        other = {"english": tags["chinese"], "simplified": "zh-Hant", "traditional": "zh-Hans"}
        return other.get(refused[0], "en") if refused else None
    scripts = [name for name in wanted if name in ("simplified", "traditional")]
    return tags[scripts[-1] if scripts and wanted[-1] == "chinese" else wanted[-1]]
