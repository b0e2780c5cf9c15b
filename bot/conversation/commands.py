"""Every command that reads records: who may use it, and what it takes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

from bot.access.advisor import Advisor
from bot.access.reader import Reader
from bot.access.student import OwnFile
from bot.conversation.answers.advisees.student import advisee
from bot.conversation.answers.alerts.answer import alerts
from bot.conversation.answers.associations.answer import assoc
from bot.conversation.answers.associations.clusters import clusters
from bot.conversation.answers.at_risk.answer import at_risk
from bot.conversation.answers.course.answer import accuracy, course, data
from bot.conversation.answers.electives.answer import electives
from bot.conversation.answers.electives.whatif import whatif
from bot.conversation.answers.forecast.answer import forecast
from bot.conversation.answers.privacy.answer import privacy
from bot.conversation.answers.standing.answer import me
from bot.conversation.text.translation import N_
from bot.conversation.turn import Turn, denied
from bot.messages import Reply

View = TypeVar("View")
Handler = Callable[[Turn], Awaitable[Reply]]

STUDENT, ADVISOR = frozenset({"student"}), frozenset({"advisor"})
STAFF = frozenset({"teacher", "advisor"})
EVERYONE = STUDENT | STAFF


@dataclass(frozen=True)
class Command:
    roles: frozenset[str]
    summary: str
    handler: Handler
    courses: Literal["none", "optional", "one", "several"] = "none"


def _as(
    view_of: Callable[[Reader], View | None], handler: Callable[[Turn, View], Awaitable[Reply]]
) -> Handler:
    async def handle(turn: Turn) -> Reply:
        view = view_of(turn.reader)
        return denied() if view is None else await handler(turn, view)

    return handle


def _student(reader: Reader) -> OwnFile | None:
    return reader.student


def _advisor(reader: Reader) -> Advisor | None:
    return reader.advisor


COMMANDS = {
    "me": Command(STUDENT, N_("My average and rank"), _as(_student, me)),
    "forecast": Command(STUDENT, N_("How my courses will go"), _as(_student, forecast), "optional"),
    "electives": Command(STUDENT, N_("What to take next term"), _as(_student, electives)),
    "whatif": Command(STUDENT, N_("Weigh up my own plan"), _as(_student, whatif), "several"),
    "atrisk": Command(STAFF, N_("Who is at risk?"), at_risk, "optional"),
    "alerts": Command(STAFF, N_("Alerts and follow-up"), alerts),
    "student": Command(ADVISOR, N_("One advisee in full"), _as(_advisor, advisee)),
    "assoc": Command(ADVISOR, N_("How courses are linked"), _as(_advisor, assoc), "several"),
    "clusters": Command(ADVISOR, N_("Course groups"), _as(_advisor, clusters)),
    "course": Command(EVERYONE, N_("About a course"), course, "one"),
    "accuracy": Command(EVERYONE, N_("How accurate is it?"), accuracy),
    "data": Command(EVERYONE, N_("How fresh the data is"), data),
    "privacy": Command(EVERYONE, N_("What is held, and who saw it"), privacy),
}
# Those that a menu offers and that need no records, and so no link.
ACCOUNT_COMMANDS = {
    "start": N_("Start"),
    "help": N_("What I can do"),
    "language": N_("Language"),
}


def summary_of(command: str) -> str:
    return COMMANDS[command].summary if command in COMMANDS else ACCOUNT_COMMANDS[command]


def commands_for(roles: frozenset[str]) -> list[str]:
    return [name for name, command in COMMANDS.items() if command.roles & roles]
