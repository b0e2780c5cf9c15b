import time

from storage.messaging import inbox
from storage.messaging.inbox import Entry


def entry(number, chat):
    return Entry(f"key{number}", number, chat, b"sealed")


async def claim(store, replica, *, arrived=(), answered=(), room=10):
    claimed = await inbox.exchange(store, replica, arrived, [f"key{n}" for n in answered], room)
    return [each.update_id for each in claimed]


async def test_a_chat_gives_out_one_update_at_a_time_oldest_first(store):
    assert await claim(store, "a", arrived=[entry(3, "x"), entry(1, "x"), entry(2, "y")]) == [1, 2]
    assert await claim(store, "b") == []
    assert await claim(store, "b", answered=[1]) == [3]


async def test_a_late_older_update_waits_for_the_one_being_answered(store):
    assert await claim(store, "a", arrived=[entry(2, "x")]) == [2]
    assert await claim(store, "b", arrived=[entry(1, "x")]) == []


async def test_no_more_is_claimed_than_there_is_room_for(store):
    assert await claim(store, "a", arrived=[entry(n, str(n)) for n in range(5)], room=2) == [0, 1]


async def test_a_dead_replicas_claims_pass_on_when_its_lease_ends(store, monkeypatch):
    await inbox.renew(store, "dead", 15)
    await claim(store, "dead", arrived=[entry(1, "x")])
    assert await inbox.renew(store, "alive", 15) == 2
    assert await claim(store, "alive") == []
    later = time.time() + 16
    monkeypatch.setattr(time, "time", lambda: later)
    assert await inbox.renew(store, "alive", 15) == 1
    assert await claim(store, "alive") == [1]


async def test_an_answered_update_is_remembered_for_a_day_and_no_longer(store, monkeypatch):
    await claim(store, "a", arrived=[entry(1, "x")])
    now = time.time()
    for hours, expected in ((24, []), (26, [1])):
        monkeypatch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
        await inbox.clear_expired(store)
        await claim(store, "a", answered=[1])
        assert await claim(store, "a", arrived=[entry(1, "x")]) == expected
