"""Delivers the alerts that wait in the outbox."""

import asyncio
import logging
from contextlib import suppress

from bot.channels.telegram.sender import Rejected, Sender, Unreachable
from bot.conversation.service import Conversation
from bot.messages import Notice
from bot.operations.metrics import NOTICES

log = logging.getLogger(__name__)

LOOK_SECONDS = 1.0
BATCH = 10
RENEW_SECONDS = 5.0
# A notice that has not begun by then is left to be claimed, and so checked, afresh.
BEGIN_SECONDS = 4.0
FINISH_SECONDS = 60.0


class NoticeSender:
    def __init__(self, conversation: Conversation, sender: Sender) -> None:
        self._conversation = conversation
        self._sender = sender
        self._stopping = asyncio.Event()

    async def run(self) -> None:
        """Ends after `stop`, when the notices under way are sent."""
        while not self._stopping.is_set():
            try:
                notices = await self._conversation.claim_notices("telegram", limit=BATCH)
            except Exception:
                log.exception("The outbox could not be read; trying again.")
                notices = []
            await asyncio.gather(*map(self._deliver, notices))
            if not notices:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stopping.wait(), LOOK_SECONDS)

    def stop(self) -> None:
        self._stopping.set()

    async def _deliver(self, notice: Notice) -> None:
        sending = asyncio.create_task(self._outcome(notice))
        try:
            while sending not in (await asyncio.wait([sending], timeout=RENEW_SECONDS))[0]:
                await self._conversation.keep_notice(notice)
            NOTICES.labels(sending.result()).inc()
        except Exception:
            log.exception("An alert could not be delivered; it stays in the outbox.")
        finally:
            sending.cancel()

    async def _outcome(self, notice: Notice) -> str:
        chat, outcome = int(notice.address), "sent"
        try:
            for number, request in enumerate(await self._sender.requests(chat, notice.reply)):
                # Once a digest has begun, its rest is as pressing as a reply.
                within = FINISH_SECONDS if number else BEGIN_SECONDS
                await self._sender.send(chat, request, reply=number > 0, within=within)
        except TimeoutError:
            return "postponed"
        except Unreachable:
            await self._conversation.set_reachable("telegram", notice.address, False)
            return "unreachable"
        except Rejected:
            outcome = "rejected"  # sending it again cannot help; /alerts still lists its students
        await self._conversation.notice_sent(notice)
        return outcome
