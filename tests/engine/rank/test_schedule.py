import pytest

from engine.rank.schedule import parse_schedule
from engine.rank.timetable import Timetable, as_bits


def at(day, start, end):
    return day * 1440 + round(start * 60), day * 1440 + round(end * 60)


def sections(*schedules):
    return as_bits(tuple(map(parse_schedule, schedules)))


@pytest.mark.parametrize(
    "text",
    [
        "Mon 13:00-14:30; Wed 13:00-14:30",
        "MONDAY 13.00 – 14.30, wednesday 13.00 – 14.30",
        "Mon/Wed 1:00-2:30pm",
        "Mon & Wed 1 PM to 2:30 p.m.",
        "MW 1300-1430",
        "MoWe 1:00-2:30",
        "13:00:00-14:30:00 Mon, Wed",
        "Mon 13:00-14:30 Hall B12; Wed 13:00-14:30 (room 4)",
        "周一 13：00～14：30；星期三 13:00-14:30",
        "周一、三 13:00-14:30 1-16周",
        "Mon 13:00-14:30; Wed 13:00-14:30 (weeks 1-12)",
        "Mon 13:00-14:30 Room F 2; Wed 13:00-14:30",
    ],
)
def test_common_spellings_mean_the_same(text):
    assert parse_schedule(text) == (at(0, 13, 14.5), at(2, 13, 14.5))


@pytest.mark.parametrize(
    ("text", "meetings"),
    [
        ("TTh 9-10", (at(1, 9, 10), at(3, 9, 10))),
        ("TR 11-1", (at(1, 11, 13), at(3, 11, 13))),
        ("Tue-Thu 11:00-12:30pm", (at(1, 11, 12.5), at(2, 11, 12.5), at(3, 11, 12.5))),
        ("Fri 08:00-09:00, 15:00-16:00", (at(4, 8, 9), at(4, 15, 16))),
        ("周二 3-4节", (at(1, 3, 5),)),
        ("TBA", ()),
        ("", ()),
    ],
)
def test_days_and_times_are_read(text, meetings):
    assert parse_schedule(text) == meetings


def test_courses_back_to_back_do_not_clash():
    week = Timetable().adding(sections("Mon 10:00-12:00"))
    assert week.adding(sections("Mon 12:00-13:00")) is not None
    assert week.adding(sections("Mon 11:59-13:00")) is None


def test_a_course_clashes_only_if_no_choice_of_sections_works():
    either = sections("Mon 10-12", "Tue 10-12")
    week = Timetable().adding(either).adding(sections("Mon 10-12"))
    assert week is not None
    assert week.adding(either) is None


def test_required_courses_that_clash_both_keep_their_hours():
    week = Timetable().forcing([sections("Mon 10-12"), sections("Mon 11-13")])
    assert week.adding(sections("Mon 12-13")) is None
    assert week.adding(sections("Mon 13-14")) is not None
