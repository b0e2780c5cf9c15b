"""Whether doubtful words are a course, a student or neither: the reading that makes most sense."""

from dataclasses import dataclass

from bot.conversation.understanding.intents import classifier
from bot.conversation.understanding.mentions import Mention
from bot.conversation.understanding.people import Person, find_person
from bot.conversation.understanding.titles import LEVELS
from bot.conversation.understanding.vocabulary import COURSE, ID, concepts_by_token
from bot.conversation.understanding.words import Words, texts

OFF_TOPIC = "off_topic"
FOR_ROLE = {
    "student": {"me", "forecast", "electives", "whatif"},
    "teacher": {"atrisk", "alerts"},
    "advisor": {"atrisk", "alerts", "assoc", "clusters", "student"},
}
ABOUT_COURSES = {"forecast", "electives", "whatif", "atrisk", "assoc", "course", "again", "why"}
ABOUT_NOBODY = {"assoc", "clusters", "alerts", "accuracy", "language", "data"}
ASKED_IN_A_WORD = {"language", "privacy", "help", "me", "forecast", "alerts", "atrisk"}
ONLY_ABOUT_STUDIES = {"average", "credit", "elective", "prerequisite", "rank"}
SUBJECT_ENDINGS = ("logy", "ics", "graphy", "nomy", "istry", "metry", "ecture", "studies")
# In the classifier's scores, which run from about -1 (no) to 1 (yes).
TIE = 0.25
SURE = -0.2


@dataclass(frozen=True)
class Reading:
    """`tokens` has placeholders for mentions and person; `ranked` has the best intent first."""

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

    @property
    def fails_a_course(self) -> bool:
        """Or passes one, as in "who is failing security"."""
        following = zip(concepts_by_token(self.tokens), self.tokens[1:], strict=False)
        return any(names & {"fail", "pass"} and token == COURSE for names, token in following)

    def says(self, concept: str) -> bool:
        return _says(self.tokens, concept)


@dataclass(frozen=True)
class Message:
    words: Words
    roles: frozenset[str]

    def best_reading(self, mentions: list[Mention], advisee: Person | None = None) -> Reading:
        if advisee:
            apart = [m for m in mentions if m.end <= advisee.start or advisee.end <= m.start]
            return self._read(apart, advisee)
        reading = self._with_courses(mentions)
        person = find_person(self.words, reading.mentions)
        return self._with_person(reading, person) if person else reading

    def _with_courses(self, mentions: list[Mention]) -> Reading:
        """A loose match may be meant as it stands: "switch to English"."""
        named = self._read(mentions)
        if all(mention.exact for mention in mentions):
            return named
        plain = self._read([mention for mention in mentions if mention.exact])
        is_bare = named.tokens == [COURSE]
        if is_bare and (plain.intent not in ASKED_IN_A_WORD or self.words[-1].text in LEVELS):
            return named
        if named.intent == OFF_TOPIC and named.score > plain.score:
            return named
        if named.intent not in ABOUT_COURSES:
            return named if plain.intent == OFF_TOPIC else plain
        if plain.intent in ABOUT_COURSES | {OFF_TOPIC} or named.fails_a_course:
            return named
        needed = SURE if plain.intent == "language" and is_bare else named.score
        return plain if plain.score > needed else named

    def _with_person(self, plain: Reading, person: Person) -> Reading:
        """Strange words are a student, a course that does not exist, or neither."""
        is_id, is_advisor = person.placeholder == ID, "advisor" in self.roles
        unknown = Mention(person.start, person.end, (), exact=False)
        course = self._read(sorted([*plain.mentions, unknown], key=lambda mention: mention.start))
        named = self._read(plain.mentions, person)
        fits = named.intent in ("student", "again") and named.score > SURE
        if is_id:
            is_code = self.words[person.start].text.isalpha() and course.intent in ABOUT_COURSES
            wins = fits and named.score + TIE * is_advisor >= course.score
            return course if is_code and course.score > SURE and not wins else named
        if self.words[person.end - 1].text.endswith(SUBJECT_ENDINGS):
            return course if plain.intent in ABOUT_COURSES else plain
        if named.says("elsewhere") or (plain.intent in ABOUT_NOBODY and plain.score > SURE):
            return plain
        if not person.clear:
            likely = is_advisor and not plain.mentions and named.score > plain.score + TIE
            return named if fits and likely else plain
        owns = self.words[person.end - 1].possessive
        is_one_word = person.end - person.start <= 1 + self.words[person.start].han
        if is_one_word and not (owns or is_advisor) and named.score < TIE:
            return plain
        if fits and (owns or named.score + TIE * is_advisor >= course.score):
            return named
        is_title = person.end - person.start > 1 and course.intent in ABOUT_COURSES
        if is_title and course.score > plain.score and named.intent != OFF_TOPIC:
            return course
        return named if fits else plain

    def _read(self, mentions: list[Mention], person: Person | None = None) -> Reading:
        tokens = list(texts(self.words))
        masks = [(mention.start, mention.end, COURSE) for mention in mentions]
        masks += [(person.start, person.end, person.placeholder)] if person else []
        for start, end, placeholder in sorted(masks, reverse=True):
            tokens[start:end] = [placeholder]
        scores = classifier().scores(tokens)
        allowed = {intent for role in self.roles for intent in FOR_ROLE.get(role, ())}
        for intent in set().union(*FOR_ROLE.values()) - allowed:
            scores[intent] -= TIE
        if all(names and "elsewhere" not in names for names in concepts_by_token(tokens)):
            scores[OFF_TOPIC] -= TIE
        if COURSE in tokens or any(
            names & ONLY_ABOUT_STUDIES for names in concepts_by_token(tokens)
        ):
            scores[OFF_TOPIC] -= TIE
        if "student" not in self.roles and not _says(tokens, "me"):
            # Staff who ask about failing, and not about themselves, mean their students.
            scores["atrisk"] = max(scores["atrisk"], scores["forecast"] + TIE / 2)
        return Reading(tokens, mentions, person, sorted(scores.items(), key=lambda pair: -pair[1]))


def _says(tokens: list[str], concept: str) -> bool:
    return any(concept in names for names in concepts_by_token(tokens))
