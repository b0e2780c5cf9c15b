"""Nothing is lost, repeated or held up, whatever Telegram or the store does."""

import asyncio

import pytest
from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from benchmarks.support.bot_api import until
from benchmarks.support.bot_api_rules import ApiError, bad_request, too_many_requests
from bot.channels.telegram import channel
from bot.messages import Notice, Reply
from storage.messaging import inbox
from storage.tables import inbox as tables


def notice(chat, text="Alert"):
    return Notice(str(chat), Reply(text), "teacher", f"T{chat}", (chat,))


async def test_each_persons_messages_are_answered_in_order(api, bot):
    people, texts = [api.user(chat) for chat in range(1, 7)], [str(n) for n in range(20)]
    for text in texts:
        for person in people:
            person.write(text)
    await until(lambda: all(len(person.received) >= len(texts) for person in people))
    assert all(person.texts == texts for person in people)


async def test_nobody_waits_behind_anothers_slow_request(api, script, bot):
    script.replies["slow"] = release = asyncio.Event()
    api.user(1).write("slow")
    api.user(1).write("next")
    await api.user(2).say("quick")
    assert api.user(1).texts == []
    release.set()
    await until(lambda: api.user(1).texts == ["slow", "next"])


async def test_an_update_delivered_again_is_answered_once(api, bot):
    ada = api.user(1)
    update = ada.write("once")
    await ada.reply()
    await until(lambda: not api.pending)
    api.push(update)
    await ada.say("later")
    assert ada.texts == ["once", "later"]


async def test_a_new_update_may_reuse_an_old_id(api, start):
    for text in ("this week", "next week"):
        api.pending.clear()
        api.update_ids = iter([7])
        async with start():
            assert (await api.user(1).say(text)).text == text


async def test_an_update_is_not_acknowledged_until_it_is_stored(api, bot, monkeypatch):
    failures = []

    async def full_disk(*_, **__):
        failures.append(len(api.pending))
        raise OperationalError("", None, OSError())

    with monkeypatch.context() as patch:
        patch.setattr(inbox, "exchange", full_disk)
        api.user(1).write("kept")
        await until(lambda: len(failures) >= 3)
    assert failures[-1] == 1
    assert (await api.user(1).reply()).text == "kept"


async def test_the_inbox_holds_no_plain_text_and_nothing_of_a_chat_once_answered(
    api, script, store, start
):
    async def rows(table):
        async with store.read() as connection:
            return (await connection.execute(select(table))).all()

    script.replies["my secret"] = release = asyncio.Event()
    async with start():
        api.user(987654321).write("my secret")
        await until(lambda: script.heard)
        (waiting,) = await rows(tables.inbox)
        release.set()
    assert "secret" not in str(waiting)
    assert "987654321" not in str(waiting)
    assert await rows(tables.inbox) == []
    assert waiting.chat not in str(await rows(tables.seen_updates))


async def test_stopping_finishes_the_answer_under_way_and_keeps_the_rest(api, start):
    ada = api.user(1)
    api.delays[1] = 0.1
    async with start():
        for text in "abcdefgh":
            ada.write(text)
        await ada.reply()
    assert len(ada.texts) < 8
    api.delays.clear()
    async with start():
        await until(lambda: "h" in ada.texts)
    assert ada.texts == list("abcdefgh")


async def test_a_long_answer_that_was_cut_off_goes_on_where_it_stopped(
    api, script, start, monkeypatch
):
    monkeypatch.setattr(channel, "GRACE_SECONDS", 0)
    script.replies["all"] = Reply("a" * 4000 + "\n" + "b" * 4000)
    ada = api.user(1)
    receive = ada.receive
    ada.receive = lambda message: (receive(message), api.fail("sendMessage", times=1000))
    async with start():
        ada.write("all")
        await until(lambda: 599 in api.statuses("sendMessage"))
    api.recover()
    async with start():
        await until(lambda: len(ada.texts) == 2)
    assert [text[0] for text in ada.texts] == ["a", "b"]


@pytest.mark.parametrize("fault", [None, ApiError(500, "Internal"), ApiError(403, "Proxy says no")])
async def test_network_faults_are_retried(api, script, bot, fault):
    api.fail("sendMessage", fault, times=3)
    assert (await api.user(1).say("hello")).text == "hello"
    assert len(script.heard) == 1


async def test_a_400_is_never_retried_and_the_chat_goes_on(api, bot):
    api.fail("sendMessage", bad_request("something new"))
    api.user(1).write("lost")
    assert (await api.user(1).say("next")).text == "next"
    assert api.statuses("sendMessage") == [400, 200]


async def test_a_crash_in_one_answer_does_not_silence_the_chat(api, script, bot):
    script.replies["bug"] = KeyError()
    api.user(1).write("bug")
    assert (await api.user(1).say("next")).text == "next"


async def test_retry_after_is_waited_out(api, bot):
    api.fail("sendMessage", too_many_requests(1))
    await api.user(1).say("hello")
    refused, sent = (at for method, _, _, at in api.calls if method == "sendMessage")
    assert sent - refused >= 0.99


async def test_a_flooder_is_warned_once_and_others_are_answered(api, start):
    async with start(per_minute=3):
        for n in range(10):
            api.user(1).write(str(n))
        await api.user(2).say("hello")
        await until(lambda: "Slow down" in api.user(1).texts)
    assert api.user(1).texts == ["0", "1", "2", "Slow down"]


async def test_blocking_and_unblocking_are_noted(api, script, bot):
    api.user(1).block()
    await until(lambda: script.reachable == {"1": False})
    api.user(1).block(False)
    await until(lambda: script.reachable == {"1": True})


async def test_an_alert_counts_as_sent_only_if_it_arrived(api, script, bot):
    api.user(1), api.user(3)
    api.user(2).blocked = True
    api.fail("sendMessage", ApiError(502, "Bad Gateway"), chat=3, times=2)
    script.outbox += [notice(1), notice(2), notice(3)]
    await until(lambda: len(script.sent) == 2 and script.reachable)
    assert sorted(each.address for each in script.sent) == ["1", "3"]
    assert [api.user(chat).texts for chat in (1, 2, 3)] == [["Alert"], [], ["Alert"]]
    assert script.reachable == {"2": False}
