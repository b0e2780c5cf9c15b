from datetime import date

import pandas as pd
import pytest

from engine.planning.timetable.meetings import Meeting, Weeks
from engine.planning.timetable.offerings import sections_of
from engine.planning.timetable.phrases import month_comes_first
from engine.planning.timetable.reading import read_schedule


def at(day, start, end):
    return Meeting(day, (round(start * 60), round(end * 60)))


def during(day, periods):
    return Meeting(day, periods=tuple(periods.split()))


def times(text):
    section = read_schedule(text)
    assert section.state == "known"
    return [each._replace(weeks=Weeks(), room="") for each in section.meetings]


@pytest.mark.parametrize(
    "text",
    [
        "Mon 13:00-14:30; Wed 13:00-14:30",
        "MONDAY 13.00 – 14.30, wednesday 13.00 – 14.30",
        "Mon/Wed 1:00-2:30pm",
        "Mon & Wed 1 PM to 2:30 p.m.",
        "MW 1300-1430",
        "MoWe 1:00-2:30",
        "Mo, Mi 13:00-14:30 Uhr",
        "13:00:00-14:30:00 Mon, Wed",
        "Mon 13:00-14:30 Hall B12; Wed 13:00-14:30 (room 4)",
        "周一 13：00～14：30；星期三 13:00-14:30",
        "周一、三 下午1点-2点半 1-16周",
        "Mon 13:00-14:30; Wed 13:00-14:30 (weeks 1-12)",
        "Mon 13:00-14:30 Room F 2; Wed 13:00-14:30",
        "Mon 13:00-14:30, F 310; Wed 13:00-14:30 02/03-06/04",
    ],
)
def test_common_spellings_mean_the_same(text):
    assert times(text) == [at(0, 13, 14.5), at(2, 13, 14.5)]


@pytest.mark.parametrize(
    ("text", "meetings"),
    [
        ("TTh 9-10", [at(1, 9, 10), at(3, 9, 10)]),
        ("MTH 9-10", [at(0, 9, 10), at(3, 9, 10)]),
        ("FSU 9-10", [at(4, 9, 10), at(5, 9, 10), at(6, 9, 10)]),
        ("FSu 9-10", [at(4, 9, 10), at(6, 9, 10)]),
        ("TR 11-1", [at(1, 11, 13), at(3, 11, 13)]),
        ("Tue-Thu 11:00-12:30pm", [at(1, 11, 12.5), at(2, 11, 12.5), at(3, 11, 12.5)]),
        ("M-W-F 9:00a-10:00a", [at(0, 9, 10), at(2, 9, 10), at(4, 9, 10)]),
        ("Mon-Wed, Fri 9-10", [at(0, 9, 10), at(1, 9, 10), at(2, 9, 10), at(4, 9, 10)]),
        ("Fri 08:00-09:00, 15:00-16:00", [at(4, 8, 9), at(4, 15, 16)]),
        ("Tue 9:30-noon; Fri 7:00-9:00 PM", [at(1, 9.5, 12), at(4, 19, 21)]),
        ("Mon 9-10 Lab F 2-4pm", [at(0, 9, 10), at(4, 14, 16)]),
        ("Mon 9-10am Lab 2-4pm", [at(0, 9, 10), at(0, 14, 16)]),
        ("Weeks 1-5: Mon 9:00-10:00 Baker Hall 12", [at(0, 9, 10)]),
        ("周一 晚上 9-11节", [during(0, "9 10 11")]),
        ("周二 3-4节", [during(1, "3 4")]),
        ("周二 6-7", [during(1, "6 7")]),
        ("星期四第7节;星期五 06-07-08节", [during(3, "7"), during(4, "6 7 8")]),
        ("週二 第三、四節", [during(1, "3 4")]),
        ("二1 日4,N,5,", [during(1, "1"), during(6, "4 N 5")]),
        ("三8910(普101) 五A-C", [during(2, "8 9 10"), during(4, "A B C")]),
        ("周三 0304节", [during(2, "3 4")]),
        ("[2]3~4", [during(1, "3 4")]),
        ("M3M4R2", [during(0, "3 4"), during(3, "2")]),
        ("Online", []),
    ],
)
def test_days_and_times_are_read(text, meetings):
    assert times(text) == meetings


@pytest.mark.parametrize(
    ("text", "column", "weeks"),
    [
        ("Fri 9-10 weeks 1-3, 6", "", [(1, 2, 3, 6)]),
        ("周五1-2节{1-5周(单),8-9周}", "", [(1, 3, 5, 8, 9)]),
        ("周五1-2节{第2-7周|双周}", "", [(2, 4, 6)]),
        ("1-2周 周一1-2节 教三101, 3-4周 周三1-2节", "", [(1, 2), (3, 4)]),
        ("周一1-2节 1-2周 周三1-2节 3-4周", "", [(1, 2), (3, 4)]),
        ("Mon 9-10; Wed 9-10; weeks 2-3", "", [(2, 3), (2, 3)]),
        ("Mon 9-10; Wed 9-10", "1-2;3", [(1, 2), (3,)]),
        ("Mon 9-10 (odd weeks); Wed 9-10", "1-4", [(1, 3), (1, 2, 3, 4)]),
    ],
)
def test_each_meeting_has_its_own_weeks(text, column, weeks):
    assert [each.weeks.numbers for each in read_schedule(text, column).meetings] == weeks


@pytest.mark.parametrize(
    "dates", ["2027-02-08 to 2027-04-03", "Feb 8 - Apr 3, 2027", "8.2.2027-3.4.2027"]
)
def test_dates_are_read(dates):
    (meeting,) = read_schedule(f"Tue 9:00-10:00 ({dates})").meetings
    assert meeting.weeks.dates == (date(2027, 2, 8), date(2027, 4, 3))


def test_the_order_of_day_and_month_comes_from_other_dates():
    text = "Tue 9:00-10:00 02/03/2027-06/04/2027"
    assert read_schedule(text).meetings[0].weeks.dates is None
    order = month_comes_first([text, "Fri 9:00-10:00 25/03/2027"])
    (meeting,) = read_schedule(text, month_first=order).meetings
    assert meeting.weeks.dates == (date(2027, 3, 2), date(2027, 4, 6))


def test_rooms_come_from_the_text_or_their_column():
    section = read_schedule("Mon 9-10 Room 4; Tue 9-10; Wed 9-10", room=";Great Hall;B2")
    assert [each.room for each in section.meetings] == ["Room 4", "Great Hall", "B2"]


@pytest.mark.parametrize("text", ["", "TBA", "待定", "Tue 00:00-00:00", "MWF 12:00AM-12:00AM"])
def test_a_placeholder_is_no_time(text):
    assert read_schedule(text)[:2] == ((), "unannounced")


def test_a_meeting_may_be_announced_before_the_others():
    assert read_schedule("Mon 9-10; Wed TBA")[:2] == ((at(0, 9, 10),), "unannounced")


@pytest.mark.parametrize(
    "text",
    [
        "Mon 10:00; Wed 14:00-15:00",
        "Mon; Wed 14:00-15:00",
        "09:00-09:50",
        "Lun 10:00-12:00; Fri 14:00-16:00",
        "Mon 10:00-12:00 or Tue 10:00-12:00",
        "Mon 10:00-12:00 except week 7",
        "Mon 10:00-12:00; W 900",
        "Mon 10:00-12:00 14-16",
        "Mon 10:00-12:00 Cancelled Room 2",
        "周一 3-4节 隔天到实验室",
        "Mon 14:00-13:00",
        "Mon 25:00-26:00",
        "Mon 3-4",
        "一12",
        "一8-B",
        "一3,4,1-16周",
        "Mon 9-10 weeks 8-1",
        "Mon 9-10;" * 500,
    ],
)
def test_what_is_partly_understood_is_not_read_at_all(text):
    assert read_schedule(text)[:3] == ((), "unread", text)


def test_a_time_that_may_be_morning_or_evening_is_unread():
    texts = ("Wed 7:00-9:00", "Wed 07:00-09:00", "Wed 7:00-9:00 pm", "Wed 7:30-11:30")
    assert [read_schedule(text).state for text in texts] == ["unread", "known", "known", "known"]


@pytest.mark.parametrize(
    ("labels", "components"),
    [
        (("L01", "T01"), ["lecture", "tutorial"]),
        (("001", "001L"), ["lecture", "lab"]),
        (("A1", "D1"), ["lecture", "lecture"]),
        (("L1", "L2"), ["lecture", "lecture"]),
    ],
)
def test_a_sections_letter_may_tell_its_component(labels, components):
    blank = dict.fromkeys(("component", "weeks", "room"), "")
    rows = pd.DataFrame({"course_id": "X", "section": labels, "schedule": "Mon 9:00-10:00"} | blank)
    assert [section.component for section in sections_of(rows)["X"]] == components
