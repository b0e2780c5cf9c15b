import pytest

from bot.conversation.text.meetings import section_time
from bot.conversation.text.translation import speaking
from engine.planning.timetable.reading import read_schedule


@pytest.mark.parametrize(
    ("schedule", "language", "said"),
    [
        ("Thu 14:00-15:30; Tue 14:00-15:30", "en", "Tuesday and Thursday 14:00–15:30"),
        ("Tue 14:00-15:30; Thu 14:00-15:30", "zh-Hans", "周二和周四 14:00–15:30"),
        ("Tue 14:00-15:30; Fri 09:00-10:00", "zh-Hant", "週二 14:00–15:30；週五 09:00–10:00"),
        ("周一第3-4节 1-8周", "en", "Monday period 3–4 (weeks 1–8)"),
        ("周一第3-4节 单周", "zh-Hans", "周一 第3–4节（单周）"),
        ("TBA", "en", "time not announced"),
        ("when the tide is out", "en", "“when the tide is out”"),
    ],
)
def test_a_time_is_said_in_the_readers_language(schedule, language, said):
    with speaking(language):
        assert section_time(read_schedule(schedule)) == said
