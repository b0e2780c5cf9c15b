"""A request, with what its answer has to say about the rest of the message."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.conversation.request import Request
from bot.conversation.text.formatting import lines, listed, paragraphs
from bot.conversation.text.translation import _
from bot.messages import Button, Reply, Status

LONGEST_QUOTE = 60


@dataclass
class Asked:
    request: Request
    unused: list[str] = field(default_factory=list)  # as typed
    doubts: list[tuple[str, Status]] = field(default_factory=list)  # said before the answer
    assumed: list[str] = field(default_factory=list)  # said after it
    buttons: list[Button] = field(default_factory=list)

    def around(self, reply: Reply) -> Reply:
        """An answer to only part of the question is never `ok`."""
        if reply.status == "denied":
            return reply
        doubts = list(self.doubts)
        if self.unused:
            parts = listed(quoted(said) for said in dict.fromkeys(self.unused))
            text = _("I could not use {parts}, so what follows leaves that out.", parts=parts)
            doubts.append((text, "unclear"))
        return replace(
            reply,
            text=lines(*(text for text, _status in doubts), reply.text, *self.assumed),
            status=doubts[0][1] if doubts and reply.status == "ok" else reply.status,
            verdict="unchecked"
            if doubts and reply.verdict in ("works", "if_passed")
            else reply.verdict,
            buttons=(*self.buttons, *reply.buttons),
        )


def quoted(said: str) -> str:
    return _("“{words}”", words=said[:LONGEST_QUOTE])


def together(replies: Sequence[Reply]) -> Reply:
    """One reply, `ok` only if each is. A card that two of them share is shown once."""
    if len(replies) == 1:
        return replies[0]
    texts = [reply.text.split("\n") for reply in replies]
    firsts, rests = [text[0] for text in texts], [text[1:] for text in texts]
    shared = set(filter(None, rests[0])).intersection(*rests[1:])
    if 2 * len(shared) > len(list(filter(None, rests[0]))):
        text = lines(
            *dict.fromkeys(firsts), *dict.fromkeys(line for rest in rests for line in rest)
        )
    else:
        text = paragraphs(*dict.fromkeys(reply.text for reply in replies))
    return replace(
        next((reply for reply in replies if reply.status != "ok"), replies[0]),
        text=text,
        command=next((reply.command for reply in replies if reply.command), None),
        verdict=next((reply.verdict for reply in replies if reply.verdict), None),
        buttons=tuple({b.label: b for reply in replies for b in reply.buttons[:3]}.values()),
        files=tuple(file for reply in replies for file in reply.files),
    )
