"""Messages that call for a person, not a forecast."""

import re

from bot.access.student import StudentFile
from bot.conversation.text.formatting import listed, sentences
from bot.conversation.text.translation import _
from bot.messages import Reply

LEAVING = re.compile(
    r"\b(?:drop(?:ping)? out(?! of (?!uni|college|school))|(?:quit|leave) (?:uni|college|school))"
    r"|\bdepressed\b|[退休][学學]|不想[读讀念]了",
    re.IGNORECASE,
)
WHO_ADVISES = re.compile(
    r"who(?:'?s| is) my (?:academic )?(?:advis[eo]r|tutor)|(?:导师|導師|辅导员|班主任)是[谁誰]",
    re.IGNORECASE,
)


async def someone_to_talk_to(text: str, student: StudentFile) -> Reply | None:
    leaving = LEAVING.search(text)
    if not (leaving or WHO_ADVISES.search(text)):
        return None
    names = await student.advisor_names()
    return Reply(
        sentences(
            _("That sounds hard, and is worth talking through with a person.") if leaving else None,
            _("Your advisor is {name}.", name=listed(names))
            if names
            else _("I have no advisor's name for you; your department's office can tell you."),
        )
    )
