"""From a question to a request, in the light of what the chat was last about."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from bot.access.reader import Reader
from bot.accounts.chat import ChatState
from bot.conversation.commands import COMMANDS, commands_for, names_a_student, parse
from bot.conversation.dialogue import last_buttons
from bot.conversation.dialogue.asked import Asked
from bot.conversation.dialogue.limits import is_limit, limit
from bot.conversation.dialogue.options import Filler
from bot.conversation.request import Request
from bot.conversation.text.formatting import Terms, button
from bot.conversation.text.paging import page_number
from bot.conversation.text.translation import _
from bot.conversation.turn import Interruption, denied
from bot.conversation.understanding import slots
from bot.conversation.understanding.clauses import turned_down
from bot.conversation.understanding.languages import language_asked
from bot.conversation.understanding.parts import Part
from bot.conversation.understanding.student_names import students_of, which_student
from bot.conversation.understanding.understand import PLAUSIBLE, SURE, Question
from bot.conversation.understanding.vocabulary import concepts_by_token
from bot.conversation.understanding.words import texts
from bot.messages import Button, Reply

FOLLOW_UPS = ("again", "why", "more", "chart", "csv")
WITHOUT_A_COMMAND = (*FOLLOW_UPS, "thanks", "yes", "no", "aside", "difficulty", "leaving")
BEYOND_DOUBT = 0.75  # the score from which words alone may change a setting
CHOICES = 3
POINTING_BACK = re.compile(
    r"\b(?:it|its|(?:that|this|the same) (?:one|course|class))\b|它|[这那] [门堂]|[这那] 个 课"
)


def may_use(roles: frozenset[str], intent: str) -> bool:
    request = Request.parse(intent)
    command = COMMANDS.get(request.command) if request else None
    return command is None or command.answer is None or bool(command.roles & roles)


@dataclass(frozen=True)
class Interpreter:
    """Whatever is answered without a command is raised as an Interruption."""

    reader: Reader
    state: ChatState
    today: date

    async def requests(self, question: Question) -> list[Asked]:
        question = self._with_listed(question)
        if student := next(iter(question.of_kind("student")), None):
            question = await self._about(student, question)
        elif [part.kind for part in question.parts] == ["course"] and self._is_bare(question):
            question = replace(
                question, ranked=[("again" if self._awaits_course else "/course", 1.0)]
            )
        elif not question.is_sure and not (is_limit(question.intent) and question.score > SURE / 2):
            raise Interruption(self._not_understood(question))
        asked = self._asked(question.intent, question)
        return [replace(asked, request=request) for request in _one_by_one(asked.request, question)]

    @property
    def _last(self) -> Request | None:
        last = parse(self.state.last_request)
        return last if last and last.command in COMMANDS else None

    @property
    def _awaits_course(self) -> bool:
        last = self._last
        return bool(
            last and COMMANDS[last.command].courses in ("one", "several") and not last.course_id
        )

    def _is_bare(self, question: Question) -> bool:
        return question.parts[0].end - question.parts[0].start == len(question.words)

    def _with_listed(self, question: Question) -> Question:
        """“The second one” is of the last reply's list. A plan counts its own courses."""
        is_after_search = self._last is not None and self._last.command == "find"
        if question.intent.startswith("/electives") and not is_after_search:
            return question
        listed = last_buttons.listed(self.state)
        parts = [
            replace(part, kind=listed[0], values=listed[1][place])
            if part.kind == "nth"
            and -1 <= (place := max(int(part.values["nth"][0]) - 1, -1)) < len(listed[1]) > 0
            else part
            for part in question.parts
        ]
        return replace(question, parts=parts)

    async def _about(self, student: Part, question: Question) -> Question:
        """What a student could ask of their own records, staff may ask of those in reach."""
        if question.intent in ("flagging", "staff_actions", "off_topic") and question.is_sure:
            return question
        if not self.reader.staff:
            raise Interruption(denied())
        one = "student" if self.reader.advisor else "atrisk"
        if not student.values:
            last = self._last
            if not (last and names_a_student(last)):
                raise Interruption(which_student(await students_of(self.reader), Request(one)))
            named = replace(student, values={"id": (last.option("id") or last.words,)})
            question = replace(
                question, parts=[named if p == student else p for p in question.parts]
            )
        as_own = replace(question, ranked=question.as_own)
        for each in (question, as_own):
            request = Request.parse(each.intent)
            command = COMMANDS.get(request.command) if request else None
            takes_id = command and "id" in command.options and command.roles & self.reader.roles
            if command and takes_id and command.name not in ("student", "atrisk") and each.is_sure:
                return each
        if question.intent == "again" and self._last and names_a_student(self._last):
            return question
        is_not_held = is_limit(as_own.intent) and as_own.intent not in ("off_topic", "others")
        if is_not_held and as_own.is_sure and as_own.score > question.score:
            return as_own
        return replace(question, ranked=[(f"/{one}", 1.0)])

    def _asked(self, intent: str, question: Question) -> Asked:
        request = self._request(intent, question)
        asked = Filler(question, self.reader.catalogue, self.today).fill(request)
        request, command = asked.request, COMMANDS[request.command]
        if "course" in command.used_by(request.view) and self._means_last_course(request, question):
            named = request.mentions("course")
            request = request.with_mentions("course", [(self.state.course_id,), *named])
        if request.view == "swap" and _names_the_new_one_first(question):
            request = request.with_mentions("course", request.mentions("course")[::-1])
        asked.request = request
        return asked

    def _means_last_course(self, request: Request, question: Question) -> bool:
        named, said = len(request.mentions("course")), " ".join(texts(question.words))
        if not self.state.course_id or request.option("nth") or question.intent in FOLLOW_UPS:
            return False
        if request.view in ("compare", "together"):
            return named < 2
        is_needed = COMMANDS[request.command].courses in ("one", "several")
        has_other_name = any(slots.strange(question.words)) and not question.parts
        points_back = POINTING_BACK.search(said) and (
            request.command != "electives" or request.view in ("keep", "drop", "swap")
        ) and not re.search(r"\b(?:is it possible|it take|make it)\b", said)  # fmt: skip
        return not named and bool(points_back or (is_needed and not has_other_name))

    def _request(self, intent: str, question: Question) -> Request:
        last, is_student = self._last, bool(self.reader.student)
        if last and last.command == "find" and re.match("/electives view=(avoid|limit)", intent):
            intent = "again"
        match intent:
            case "thanks":
                raise Interruption(Reply(_("You're welcome. Ask me any time.")))
            case "yes" if suggested := last_buttons.suggested(self.state):
                return suggested
            case "yes" | "no" | "aside":
                raise Interruption(
                    Reply(_("What would you like to know?"), "unclear", self._offers())
                )
            case "again" | "why" | "more" | "chart" | "csv":
                return self._following(intent, question)
            case "difficulty":
                return (
                    Request("forecast") if is_student else Request("course").with_(view="results")
                )
            case "leaving":
                return Request("advisor").with_(view="leaving")
            case "/course view=results" if not self.reader.staff:
                raise Interruption(self._limit("distributions", question))
            case "/forecast" if not is_student and not _says(question, "me"):
                return Request("atrisk")
            case "/find" if last and last.command == "electives" and _is_only_an_interest(question):
                return Request("electives").with_(view="interest")
            case "/me" if (
                question.of_kind("term") and "transcript" in COMMANDS and self._is_past(question)
            ):
                return Request("transcript")
            case "/language":
                return Request("language", language_asked(question.words) or "")
            case "/privacy on" | "/privacy off" if question.score < BEYOND_DOUBT or _says(
                question, "whether"
            ):
                return Request("privacy")
            case "/consent":  # agreeing is never guessed, and whoever gets here has agreed
                return Request("privacy")
            case "/forget ask" if _says(question, "not") and question.score < BEYOND_DOUBT:
                return Request("privacy")
        request = Request.parse(intent)
        if request is None or request.command not in COMMANDS:
            raise Interruption(self._limit(intent, question))
        command = COMMANDS[request.command]
        if command.charted and not request.view and _says(question, "chart"):
            return request.with_(view="chart")
        if request.command == "atrisk" and _says(question, "csv"):
            return request.with_(view="csv")
        return _by_conditions(_by_refusals(request, question), question)

    def _is_past(self, question: Question) -> bool:
        asked = Filler(question, self.reader.catalogue, self.today).fill(Request("transcript"))
        return self.reader.catalogue.current_term not in asked.request.ids("term")

    def _following(self, intent: str, question: Question) -> Request:
        """“And Statistics?” asks the last question again about something else."""
        last, kinds = self._last, {part.kind for part in question.parts}
        if "course" in kinds and (
            last is None or (last.command == "electives" and intent == "again")
        ):
            return Request("whatif" if last else "course")
        if last is None:
            if kinds & {"day", "time"} and "timetable" in COMMANDS:
                return Request("timetable")
            raise Interruption(self._not_understood(question))
        command, last = COMMANDS[last.command], last.with_(page=None, sure=None)
        if "course" in kinds and ("course" not in command.options or last.command == "find"):
            return Request("course")
        match intent:
            case "why":
                return last.with_(view="why") if last.command not in ("course", "find") else last
            case "more" if last.command in ("electives", "clusters") and last.view != "all":
                return last.with_(view="all")
            case "more":
                return last.with_(page=page_number(self._last or last) + 1)
            case "chart" if last.command == "electives":
                return last.with_(view="week")
            case "chart" | "csv" if command.charted:
                return last.with_(view=intent)
            case "chart" | "csv" if last.command == "timetable":
                return last.with_(view="ical" if intent == "csv" else None)
            case "chart" | "csv":
                raise Interruption(
                    Reply(_("I can't show that answer as a chart or a file."), "unsupported")
                )
        if (
            "term" in kinds
            and "term" not in command.options
            and not last.course_id
            and self.reader.student
        ):
            ahead = (
                not Filler(question, self.reader.catalogue, self.today)
                .fill(Request("electives"))
                .unused
            )
            return Request("electives" if ahead or "transcript" not in COMMANDS else "transcript")
        if kinds & {"term", "day"}:
            last = (
                last.with_(term=None, season=None)
                if "term" in kinds
                else last.with_(day=None, noday=None)
            )
        return _by_conditions(last, question)

    def _limit(self, topic: str, question: Question) -> Reply:
        has_words = any(word.han or len(word.text) > 1 for word in question.words)
        if not has_words or (topic == "off_topic" and question.score < SURE):
            return replace(limit("off_topic"), status="unclear", buttons=self._offers())
        if topic == "others" and not self.reader.staff:
            return replace(limit(topic), status="denied")
        terms = Terms(self.reader.catalogue)
        ids = [part.values["course"] for part in question.of_kind("course") if part.values]
        cards = [
            button(terms.title(i[0]), Request("course").with_(course=i)) for i in ids if len(i) == 1
        ]
        others = self._guesses(question, question.score / 2)
        return replace(limit(topic), buttons=(*cards, *others)[:CHOICES] or self._offers())

    def _not_understood(self, question: Question) -> Reply:
        if guesses := self._guesses(question, PLAUSIBLE):
            return Reply(_("I'm not sure I follow. Is it one of these?"), "unclear", guesses)
        text = _("I didn't understand that. Try other words, or one of these.")
        return Reply(text, "unclear", self._offers())

    def _guesses(self, question: Question, least: float) -> tuple[Button, ...]:
        guesses: dict[str, Button] = {}
        for intent, score in question.ranked[: CHOICES + 1]:
            request = Request.parse(intent)
            command = COMMANDS.get(request.command) if request else None
            if (
                command
                and score >= least
                and "menu" in command.listed
                and may_use(self.reader.roles, intent)
            ):
                with suppress(Interruption):
                    guess = self._asked(intent, replace(question, ranked=[(intent, 0.0)])).request
                    guesses.setdefault(
                        guess.command, button(_(COMMANDS[guess.command].summary), guess)
                    )
        return tuple(guesses.values())[:CHOICES]

    def _offers(self) -> tuple[Button, ...]:
        names = [*commands_for(self.reader.roles)[: CHOICES - 1], "help"]
        return tuple(button(_(COMMANDS[name].summary), f"/{name}") for name in names)


def _by_refusals(request: Request, question: Question) -> Request:
    """“Keep it” and “don't keep it” are close in meaning, so the grammar decides."""
    named = [*question.of_kind("course"), *question.of_kind("nth")]
    if request.command != "electives" or request.view not in ("keep", "drop") or not named:
        return request
    refused = [part for part in turned_down(question.words, question.parts) if part in named]
    if not refused:
        return request
    return request.with_(view="drop" if len(refused) == len(named) else "keep")


def _by_conditions(request: Request, question: Question) -> Request:
    """A day or a term shows which fact about a course is wanted. A plan is to hold a course."""
    if request == Request("electives") and question.of_kind("course"):
        return request.with_(view="keep")
    if request.command != "course":
        return request
    kinds, uses = {part.kind for part in question.parts}, COMMANDS["course"].used_by(request.view)
    if kinds & {"day", "time"} and request.view in ("", "runs"):
        return request.with_(view="times")
    if "term" in kinds and (
        not request.view or ("term" not in uses and question.intent == "again")
    ):
        return request.with_(view="runs")
    return request


def _one_by_one(request: Request, question: Question) -> list[Request]:
    """A command that takes one course answers for each in turn."""
    mentions = request.mentions("course")
    is_for_all = request.command == "electives" or request.view in ("compare", "together")
    if len(mentions) < 2 or is_for_all or COMMANDS[request.command].courses == "several":
        return [request]
    named = question.of_kind("course")
    if request.view in ("prerequisites", "eligible", "blocks", "opens") and len(named) == 2:
        # "Is A a prerequisite of B?" is about B, and "does A require B?" is about A.
        between = " ".join(texts(question.words[named[0].end : named[1].start]))
        needs = _says(question, "must") and "before" in between and request.view != "eligible"
        if not re.fullmatch("|and|or|和|跟|或", between):
            is_second = needs or re.search(r"\b(?:for|of|to|if)\b|^是|能|可 以", between)
            mentions = [mentions[bool(is_second) != (request.view == "opens" and bool(is_second))]]
    return [request.with_mentions("course", [mention]) for mention in mentions[: CHOICES * 2]]


def _names_the_new_one_first(question: Question) -> bool:
    named = question.of_kind("course")
    between = " ".join(texts(question.words[named[0].end : named[-1].start])) if named else ""
    return bool(re.search(r"instead|than|in place|^to$|代 替|取 代|替 换$", between)) and not (
        between == "to" and question.words[0].text in ("change", "switch", "swap")
    )


def _is_only_an_interest(question: Question) -> bool:
    return [part.kind for part in question.parts] == ["subject"] and not _says(question, "course")


def _says(question: Question, concept: str) -> bool:
    return any(concept in names for names in concepts_by_token(texts(question.words)))
