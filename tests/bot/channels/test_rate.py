from bot.channels.rate import RateLimit


def test_a_quick_typist_is_never_stopped():
    seconds = iter(range(0, 2000, 2))
    limit = RateLimit(60, clock=lambda: next(seconds))
    assert {limit.check("ada") for _ in range(1000)} == {"allow"}


def test_a_flood_is_warned_once_and_the_allowance_comes_back():
    now = 0
    limit = RateLimit(2, clock=lambda: now)
    assert [limit.check("ada") for _ in range(5)] == ["allow", "allow", "warn", "drop", "drop"]
    assert limit.check("bob") == "allow"
    now = 30
    assert [limit.check("ada") for _ in range(2)] == ["allow", "drop"]


def test_only_the_most_recent_people_are_remembered():
    limit = RateLimit(1, people=2, clock=lambda: 0)
    for person in ("ada", "bob", "cy"):
        limit.check(person)
    assert [limit.check(person) for person in ("cy", "ada")] == ["warn", "allow"]
