"""Keeps sending under Telegram's flood limits, with replies ahead of notices."""

import asyncio
from collections import OrderedDict, deque

OVERALL = 30  # messages in a window, for the whole bot
WINDOW_SECONDS = 1.1  # a second, and room for uneven travel times
NOTICE_SHARE = 0.8  # notices leave the rest of a window free, so a reply never finds it full
CHAT_SECONDS = 1.05
CHAT_BURST = 3


class Pacer:
    def __init__(self, *, flood_control: bool) -> None:
        self.replicas = 1  # which share the overall limit
        self._flood_control = flood_control
        self._now = asyncio.get_running_loop().time
        self._sent: deque[float] = deque(maxlen=OVERALL)
        self._rested_at: OrderedDict[int, float] = OrderedDict()  # when a full burst is due again
        self._held: dict[int, float] = {}
        self._all_held_until = 0.0
        self._replies, self._notices = asyncio.Lock(), asyncio.Lock()

    async def turn(self, chat: int, *, reply: bool) -> None:
        """Returns when one message may be sent to the chat."""
        while True:
            while (seconds := self._chat_opens(chat) - self._now()) > 0:
                await asyncio.sleep(seconds)
            async with self._replies if reply else self._notices:
                while (seconds := self._overall_opens(reply) - self._now()) > 0:
                    await asyncio.sleep(seconds)
                if self._chat_opens(chat) <= self._now():
                    self._count(chat)
                    return

    def hold(self, chat: int, seconds: float) -> None:
        """Telegram does not say which limit was hit. Two chats at once mean the overall one."""
        now = self._now()
        self._held = {other: until for other, until in self._held.items() if until > now}
        self._held[chat] = now + seconds
        if len(self._held) > 1:
            self._all_held_until = max(self._all_held_until, sorted(self._held.values())[-2])

    def _chat_opens(self, chat: int) -> float:
        paced = self._rested_at.get(chat, 0.0) - (CHAT_BURST - 1) * CHAT_SECONDS
        return max(paced, self._held.get(chat, 0.0))

    def _overall_opens(self, reply: bool) -> float:
        if not reply and self._replies.locked():
            return self._now() + WINDOW_SECONDS / OVERALL
        allowed = max(1, int(OVERALL * (1 if reply else NOTICE_SHARE) / self.replicas))
        paced = self._sent[-allowed] + WINDOW_SECONDS if len(self._sent) >= allowed else 0.0
        return max(paced, self._all_held_until)

    def _count(self, chat: int) -> None:
        if not self._flood_control:
            return
        now = self._now()
        self._sent.append(now)
        self._rested_at[chat] = max(now, self._rested_at.pop(chat, now)) + CHAT_SECONDS
        while next(iter(self._rested_at.values())) < now:
            self._rested_at.popitem(last=False)
