"""Takes one message from a known chat to its answer."""

import asyncio
from dataclasses import replace

from bot.access import Gate
from bot.access.reader import Reader
from bot.accounts.chat import Chat, looks_like_code
from bot.conversation import confirmations
from bot.conversation.answers.account.answer import not_ready
from bot.conversation.answers.alerts import note_prompt
from bot.conversation.command import Visit, first_steps
from bot.conversation.commands import COMMANDS, names_a_student, parse
from bot.conversation.request import Request
from bot.conversation.text.formatting import lines
from bot.conversation.text.translation import _
from bot.conversation.turn import Interruption, Turn, denied
from bot.conversation.understanding.courses import CourseFinder
from bot.conversation.understanding.interpret import Interpreter
from bot.messages import Reply
from bot.published.documents import Catalogue


class Router:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._finder: tuple[Catalogue, asyncio.Task[CourseFinder]] | None = None

    async def answer(self, chat: Chat, text: str, pressed: bool) -> Reply:
        request, before = parse(text), chat.state
        if request is None and looks_like_code(text) and (not chat.roles or " " not in text):
            request = Request("start", text)
        if request and pressed and (command := COMMANDS.get(request.command)):
            request = confirmations.as_pressed(chat, request, command.asks_first)
        if request is None and before.noting:
            reply = await note_prompt.after_prompt(
                chat, text, lambda asked: self._route(asked, chat, text, pressed)
            )
        elif question := note_prompt.question_in(request):
            reply = await self._route(None, chat, question, pressed)
        else:
            reply = await self._route(request, chat, text, pressed)
        if chat.state.offered and chat.state.offers == before.offers:
            await chat.remember(replace(chat.state, offered=""))
        return reply

    async def _route(self, request: Request | None, chat: Chat, text: str, pressed: bool) -> Reply:
        if request and request.command not in COMMANDS:
            return _unknown(self._visit(request, chat), pressed)
        if not chat.consented or (request and COMMANDS[request.command].answer is None):
            return await self._without_records(request, chat)
        command = request.command if request else None
        reader = await self._gate.reader(chat.roles)
        if reader is None:
            return Reply(_("No records have been loaded yet."), "no_data", command=command)
        if not reader.roles:
            return replace(denied(), command=command)
        try:
            return await self._with_records(request or text, chat, reader)
        except Interruption as interruption:
            if interruption.reply.status != "ok":
                await _drop_student(chat)
            return interruption.reply

    async def _with_records(self, asked: Request | str, chat: Chat, reader: Reader) -> Reply:
        interpreter = Interpreter(reader, await self._finder_for(reader.catalogue), chat.state)
        request = asked if isinstance(asked, Request) else await interpreter.free_text(asked)
        command = COMMANDS[request.command]
        if command.answer is None:
            return await self._without_records(request, chat)
        if command.roles.isdisjoint(reader.roles):
            return replace(denied(), command=request.command)
        try:
            request = interpreter.with_courses(request)
            reply = await command.answer.handler(Turn(request, chat, reader, self._gate.settings))
        except Interruption as interruption:
            reply = interruption.reply
        await (_drop_student(chat) if reply.status == "denied" else _remember(chat, request))
        return replace(
            reply,
            command=request.command,
            text=self._dated(reply, request, reader),
            in_place=reply.in_place or "page" in request.options,
        )

    async def _without_records(self, request: Request | None, chat: Chat) -> Reply:
        visit = self._visit(request or Request(""), chat)
        public = COMMANDS[request.command].public if request else None
        reply = await public(visit) if public else not_ready(visit)
        return replace(reply, command=request.command if request else None)

    def _visit(self, request: Request, chat: Chat) -> Visit:
        return Visit(request, chat, self._gate.settings, COMMANDS)

    def _dated(self, reply: Reply, request: Request, reader: Reader) -> str:
        if reply.status not in ("ok", "no_data") or not COMMANDS[request.command].dated(request):
            return reply.text
        return lines(reply.text, "", data_stamp(reader, self._gate.settings.university.synthetic))

    async def _finder_for(self, catalogue: Catalogue) -> CourseFinder:
        """Built once for each catalogue, however many messages wait for it."""
        if self._finder is None or self._finder[0] is not catalogue:
            building = asyncio.to_thread(CourseFinder, catalogue.courses.values())
            self._finder = catalogue, asyncio.create_task(building)
        return await asyncio.shield(self._finder[1])


def data_stamp(reader: Reader, synthetic: bool) -> str:
    if synthetic:
        return _("Synthetic data of {day}", day=reader.data_day)
    return _("Data of {day}", day=reader.data_day)


async def _remember(chat: Chat, request: Request) -> None:
    last = COMMANDS[request.command].repeat(request) or ""
    subject = request.course_id or chat.state.course_id
    await chat.remember(replace(chat.state, last_request=str(last), course_id=subject))


async def _drop_student(chat: Chat) -> None:
    """After a name that was refused or not understood, “she” is not the student before."""
    last = parse(chat.state.last_request)
    if last and names_a_student(last):
        await chat.remember(replace(chat.state, last_request=""))


def _unknown(visit: Visit, pressed: bool) -> Reply:
    if not visit.chat.consented:
        return not_ready(visit)
    text = (
        _("That button no longer works. Ask me again, or pick one of these.")
        if pressed
        else _("I don't know that command. /help lists what I can do.")
    )
    return Reply(text, "unclear", first_steps(visit.chat, COMMANDS))
