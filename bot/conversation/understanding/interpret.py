"""From words to a request: free text, course names, and what the chat was last about."""

import asyncio
import re
from dataclasses import dataclass, replace

from bot.access.reader import Reader
from bot.accounts.chat import ChatState
from bot.conversation.answers.advisor.answer import someone_to_talk_to
from bot.conversation.commands import COMMANDS, COURSE_OPTIONS, commands_for, names_a_student, parse
from bot.conversation.request import Mention, Request
from bot.conversation.text.formatting import Terms, button, lines
from bot.conversation.text.paging import page_number
from bot.conversation.text.translation import _
from bot.conversation.turn import Interruption
from bot.conversation.understanding.courses import CourseFinder
from bot.conversation.understanding.programmes import programmes_named
from bot.conversation.understanding.student_names import students_of, which_student
from bot.conversation.understanding.understand import Understanding, understand
from bot.messages import Reply
from engine.electives.results import PlanRequest

CHOICES = 5
HE_OR_SHE = re.compile(
    r"\b(?:s?he|his|her|him|they|their)\b|(?<!其)[他她](?![们們])", re.IGNORECASE
)
GROUP = re.compile(r"\b(?:they|their)\b", re.IGNORECASE)
HOW_OFTEN = re.compile(
    r"mute|stop|turn off|settings|daily|weekly|often|quiet|at night"
    r"|不要|[别別]再|[关關][掉闭閉]|[静靜]音|免打扰|勿擾|每[天日周週]|[设設][置定]",
    re.IGNORECASE,
)
POINTING_BACK = re.compile(
    r"\b(?:it|(?:that|this) (?:one|course|class))\b|它|[这這那][门門堂]|[这這那][个個][课課]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Interpreter:
    reader: Reader
    finder: CourseFinder
    state: ChatState

    async def free_text(self, text: str) -> Request:
        roles, own = self.reader.roles, self.reader.own_courses
        if self.reader.student and (pointer := await someone_to_talk_to(text, self.reader.student)):
            raise Interruption(pointer)
        names = set((await students_of(self.reader)).values())
        meant = await asyncio.to_thread(understand, text, self.finder, roles, own, sorted(names))
        last = parse(self.state.last_request)
        if self.reader.staff and _asks_about_him_or_her(meant, text):
            if last and names_a_student(last):
                return last
            if not self.reader.student and not GROUP.search(text):
                ask_back = which_student(await students_of(self.reader), self._one_student())
                raise Interruption(ask_back)
        match meant.command:
            case None:
                raise Interruption(self._not_understood(meant, text))
            case "thanks":
                raise Interruption(Reply(_("You're welcome. Ask me any time.")))
            case "why" if last and not meant.courses:
                return last.with_(view="why", page=None)
            case "more" if last:
                whole = last.command in ("electives", "clusters") and last.view != "all"
                return last.with_(view="all") if whole else last.with_(page=page_number(last) + 1)
            case "course" if last and self._answers_which(last, text):
                return last.with_mentions("course", meant.courses)
            case "electives" if last and last.command == "electives" and _adjusts(meant):
                return _plan(meant, last)
            case "why" | "again" | "more":
                return self._following(last, meant, text)
            case command:
                return self._request(command, meant, text)

    def with_courses(self, request: Request) -> Request:
        """Turns the names in a request into ids, or asks back."""
        takes = COMMANDS[request.command].courses
        if takes != "none" and request.words:
            mentions = self._named(request, several=takes == "several")
            request = replace(request, words="").with_mentions("course", mentions)
        for option in COURSE_OPTIONS:
            request = self._settled(request, option)
        if takes in ("one", "several") and not request.course_id:
            raise Interruption(self._which_course(request))
        return request

    def _answers_which(self, last: Request, text: str) -> bool:
        """A bare course name, straight after “Which course?”"""
        asked = COMMANDS[last.command].courses == "several" and not last.course_id
        return asked and bool(self.finder.find_all(text))

    def _following(self, last: Request | None, meant: Understanding, text: str) -> Request:
        """“And Statistics?” asks the last question again about another subject."""
        if last and last.command == "electives" and _adjusts(meant):
            return _plan(meant, last)
        if meant.student and self.reader.staff:
            return self._request("student", meant, text)
        if meant.courses or meant.unknown_courses:
            about_a_course = last and COMMANDS[last.command].courses != "none"
            planning = last and last.command == "electives"
            command = (
                last.command if last and about_a_course else "whatif" if planning else "course"
            )
            return self._request(command, meant, text)
        if last and last.command == "electives" and (meant.count or meant.credits):
            return _plan(meant, last)
        if last and meant.view and COMMANDS[last.command].charted:
            return last.with_(view=meant.view, page=None)
        raise Interruption(self._not_understood(meant, text))

    def _request(self, command: str, meant: Understanding, text: str) -> Request:
        match command:
            case "electives":
                return _plan(meant, Request(command))
            case "clusters" if named := programmes_named(text, self.reader.catalogue.rank_basis):
                return Request(command, ", ".join(named))
            case "forecast" if len(meant.courses) > 1 and self._all_own(meant.courses):
                return Request(command).with_(view=meant.view)
            case "student" if meant.student:
                return self._one_student().with_(id=meant.student)
            case "alerts" if meant.student:
                return Request(command).with_(id=meant.student)
            case "alerts" if HOW_OFTEN.search(text):
                return Request(command, "settings")
            case "language":
                return Request(command, meant.language or "")
        if asks_first := COMMANDS[command].asks_first:  # a guess at what was meant must not act
            return Request(command, asks_first)
        takes = COMMANDS[command].courses
        if takes != "none" and meant.unknown_courses:
            return Request(command, meant.unknown_courses[0])
        mentions = list(meant.courses)
        needs_subject = takes in ("one", "several") or POINTING_BACK.search(text)
        if not mentions and needs_subject and self.state.course_id:
            mentions = [(self.state.course_id,)]
        kept = mentions if takes == "several" else [] if takes == "none" else mentions[:1]
        return Request(command).with_mentions("course", kept).with_(view=meant.view)

    def _one_student(self) -> Request:
        return Request("atrisk" if self.reader.teacher and not self.reader.advisor else "student")

    def _all_own(self, mentions: tuple[Mention, ...]) -> bool:
        return all(self.reader.own_courses.issuperset(mention) for mention in mentions)

    def _named(self, request: Request, several: bool) -> list[Mention]:
        words, own = request.words, self.reader.own_courses
        if not several:
            return [self._lookup(words, request)]
        found = list(self.finder.find_all(words, own))
        pieces = [piece.strip() for piece in re.split("[,，、;；]", words) if piece.strip()]
        commas_in_titles = sum(
            self.reader.catalogue.courses[mention[0]].title.count(",") for mention in found
        )
        if len(found) + commas_in_titles < len(pieces):  # never answer about half of a list
            return [self._lookup(piece, request) for piece in pieces]
        return found

    def _lookup(self, name: str, request: Request) -> Mention:
        if name in self.reader.catalogue.courses:
            return (name,)
        if found := self.finder.find(name, self.reader.own_courses):
            return found
        text = _(
            "I don't know a course called “{name}”. Try its code, or part of its title.",
            name=name[:60],
        )
        raise Interruption(Reply(text, "unclear", command=request.command))

    def _settled(self, request: Request, option: str) -> Request:
        terms = Terms(self.reader.catalogue)
        mentions = [
            tuple(dict.fromkeys(id_ for name in mention for id_ in self._lookup(name, request)))
            for mention in request.mentions(option)
        ]
        for place, mention in enumerate(mentions):
            if len(mention) > 1:
                choices = (
                    button(
                        terms.course(id_) if self._namesakes(mention) else terms.title(id_),
                        request.with_mentions(
                            option, [*mentions[:place], (id_,), *mentions[place + 1 :]]
                        ),
                    )
                    for id_ in mention[:CHOICES]
                )
                reply = Reply(_("Which course do you mean?"), "unclear", tuple(choices))
                raise Interruption(replace(reply, command=request.command))
        return request.with_mentions(option, mentions)

    def _namesakes(self, mention: Mention) -> bool:
        return len({self.reader.catalogue.courses[id_].title for id_ in mention}) < len(mention)

    def _which_course(self, request: Request) -> Reply:
        likely = [self.state.course_id] if self.state.course_id else []
        likely += sorted(self.reader.own_courses) if request.command != "whatif" else []
        terms = Terms(self.reader.catalogue)
        choices = (button(terms.title(i), request.with_(course=i)) for i in dict.fromkeys(likely))
        text = _("Which course? Send its title or code.")
        return Reply(text, "unclear", tuple(choices)[:CHOICES], command=request.command)

    def _not_understood(self, meant: Understanding, text: str) -> Reply:
        allowed = commands_for(self.reader.roles)
        guesses = [name for name in meant.alternatives if name in (*allowed, "help", "language")]
        if guesses:
            choices = (
                button(_(COMMANDS[n].summary), self._request(n, meant, text)) for n in guesses
            )
            return Reply(_("I'm not sure I follow. Is it one of these?"), "unclear", tuple(choices))
        text = lines(
            _("I only know about courses, grades and study plans here."),
            _("Try one of these, or /help for everything I can do."),
        )
        offers = tuple(button(_(COMMANDS[name].summary), f"/{name}") for name in allowed[:3])
        return Reply(text, "unclear", offers)


def _asks_about_him_or_her(meant: Understanding, text: str) -> bool:
    """“What should she take?”"""
    about_studies = meant.command in ("student", "me", "forecast", "electives", "whatif")
    return about_studies and not meant.student and bool(HE_OR_SHE.search(text))


def _adjusts(meant: Understanding) -> bool:
    """“Without Robotics” and “at most 18 credits” change a plan, and do not start another."""
    return bool(meant.unwanted or meant.credits) and not meant.count


def _plan(meant: Understanding, earlier: Request) -> Request:
    """The earlier wishes for electives, with what this message changes."""
    count, credits, *_rest = [*re.split(r"[\s,，]+", earlier.words, maxsplit=1), ""]
    count = str(meant.count or count)
    credits = f"{meant.credits:g}" if meant.credits else credits
    wanted = [mention for mention in meant.courses if mention not in meant.unwanted]
    pins = [mention for mention in earlier.mentions("pin") if mention not in meant.courses]
    skips = [mention for mention in earlier.mentions("skip") if mention not in meant.courses]
    return (
        replace(earlier, words=f"{count or PlanRequest.count} {credits}" if credits else count)
        .with_(view=None, page=None)
        .with_mentions("pin", [*pins, *wanted])
        .with_mentions("skip", [*skips, *meant.unwanted])
    )
