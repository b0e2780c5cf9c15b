from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.planning.documents import Course, Offer, StudentPosition
from engine.planning.term_plan import TermPlan
from engine.planning.timetable import term_times
from engine.planning.timetable.clashes import Grid, are_apart
from engine.planning.timetable.meetings import Meeting, Weeks
from engine.planning.timetable.offerings import sections_of
from engine.planning.timetable.term_times import UncheckedTime


def plan_of(new, *held):
    """A course is its sections with " | " between, each a schedule or "label = schedule"."""
    courses = {"NEW": new} | {f"H{number}": each for number, each in enumerate(held)}
    rows = [
        (course, label or str(number), schedule)
        for course, sections in courses.items()
        for number, section in enumerate(sections.split(" | "))
        for label, _, schedule in [section.rpartition(" = ")]
    ]
    frame = pd.DataFrame(rows, columns=["course_id", "section", "schedule"])
    sections = sections_of(frame.assign(component="", weeks="", room=""))
    listed = {course: Course(3, sections=sections.get(course, ())) for course in courses}
    plan = TermPlan(Offer(listed), StudentPosition("P"))
    plan.hold(list(courses)[1:])
    return plan


def verdict(new, *held):
    plan = plan_of(new, *held)
    reasons = {each.reason for each in plan.unchecked_times("NEW")}
    return " ".join(sorted(reasons)) or ("fits" if plan.fits("NEW") else "clash")


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Mon 10-12", "Mon 12-13", "fits"),
        ("Mon 10-12", "Mon 11:59-13:00", "clash"),
        ("周二 5-6", "周二 6-7", "clash"),
        ("二4,N", "二5,6", "fits"),
        ("二3,4", "Tue 18:00-20:00", "not_comparable"),
        ("二3,4", "Wed 10:00-12:00", "fits"),
        ("Fri 9-11 odd weeks", "Fri 9-11 even weeks", "fits"),
        ("Fri 9-11 odd weeks", "Fri 9-11 weeks 2-3", "clash"),
        ("Fri 9-11 odd weeks", "Fri 9-11", "clash"),
        ("Fri 9-11 biweekly", "Fri 9-11 biweekly", "not_comparable"),
        ("Fri 9-11 first half", "Fri 9-11 second half", "fits"),
        ("Fri 9-11 first half", "Fri 9-11 weeks 9-12", "not_comparable"),
        ("Fri 9-11 session A", "Fri 9-11 session B", "not_comparable"),
        ("Fri 9-11 weeks 1-4", "Fri 9-11 2027-04-01 to 2027-05-01", "not_comparable"),
        ("Fri 9-11 weeks 1-4", "Fri 11-12 2027-04-01 to 2027-05-01", "fits"),
        ("Fri 9-11 2027-02-01 to 2027-04-01", "Fri 9-11 2027-04-01 to 2027-05-01", "fits"),
        ("Thu 9-11 2027-02-01 to 2027-04-01", "Thu 9-11 2027-04-01 to 2027-05-01", "clash"),
        ("Fri 9-11 Feb 1 - Apr 1", "Fri 9-11 Apr 2 - May 1", "fits"),
        ("Fri 9-11 Feb 1 - Apr 1", "Fri 9-11 Apr 1 - May 1", "not_comparable"),
        ("Fri 9-11 Feb 1 - Apr 1", "Fri 9-11 Mar 1 - May 1", "clash"),
        ("Mon 9-10, Wed 9-10 weeks 1-6", "Mon 9-10 weeks 7-9", "not_comparable"),
        ("LEC 1 = Wed 9-11 | LAB 1 = Thu 9-11", "Wed 9-11", "clash"),
        ("1 = Wed 9-11 | 实验1班 = Thu 9-11", "Thu 9-11", "clash"),
        ("LEC 1 = Wed 9-11 | LAB 1 = Thu 9-11 | LAB 2 = Fri 9-11", "Thu 9-11", "fits"),
        ("LEC 1 = Wed 9-11 | LAB 1 = Thu 9-11 | LAB 2 = Wed 9-11", "Thu 9-11", "clash"),
        ("LEC 1 = Wed 9-11 | LAB 1 = TBA", "Thu 9-11", "unannounced"),
        ("LEC 1 = Wed 9-11 | LAB 1 = TBA", "Wed 9-11", "clash"),
        ("Wed 9-11 | Online", "Wed 9-11", "fits"),
        ("Wed 9-11 | TBA", "Wed 9-11", "unannounced"),
        ("Wed 9-11 | TBA", "Thu 9-11", "fits"),
        ("Wed 9-11; Fri after lunch", "Wed 9-11", "unread"),
        ("Wed 9-11", "", "unannounced"),
        ("", "", "no_timetable"),
    ],
)
def test_a_pair_clashes_fits_or_is_unchecked_either_way_round(one, other, expected):
    assert verdict(one, other) == verdict(other, one) == expected


def test_an_unchecked_time_names_its_course_and_text():
    plan = plan_of("Tue 9-11", "Mon 9-11", "Fri after lunch", "二3,4")
    assert plan.unchecked_times("NEW") == (
        UncheckedTime("unread", "H1", "Fri after lunch"),
        UncheckedTime("not_comparable", "NEW", "Tue 9-11", "H2", "二3,4"),
    )
    assert verdict("Online", "Fri after lunch") == "fits"


def test_held_courses_move_to_other_sections_but_not_to_unknown_ones():
    either = "Mon 10-12 | Tue 10-12"
    assert verdict("Mon 10-12", either) == "fits"
    assert verdict("Mon 10-12", either, either) == "clash"
    assert verdict("Mon 10-12", either, f"{either} | TBA") == "unannounced"
    assert plan_of("Mon 10-12", either, "Fri 9-10", either).in_the_way("NEW") == ("H0", "H2")


def test_held_courses_that_clash_keep_their_hours_and_the_rest_stay_movable():
    held = "Fri 9-10 | Fri 10-11", "Mon 10-12", "Mon 11-13"
    assert verdict("Mon 12-13", *held) == "clash"
    assert verdict("Mon 13-14", *held) == verdict("Fri 9-10", *held) == "fits"


def test_a_search_that_is_cut_short_is_neither_a_clash_nor_a_fit(monkeypatch):
    ten_hours = " | ".join(f"Mon {hour}-{hour + 1}" for hour in range(8, 18))
    assert verdict(ten_hours, *[ten_hours] * 10) == "cut_short"
    monkeypatch.setattr(term_times, "MOST_CHOICES", 1)
    assert verdict("LEC = Mon 9-10 | LAB1 = Tue 9-10 | LAB2 = Tue 10-11", "Tue 9-11") == "cut_short"


MEETINGS = st.builds(
    lambda day, start, length, weeks: Meeting(day, (start, start + length), (), Weeks((*weeks,))),
    st.integers(0, 1),
    st.integers(0, 6),
    st.integers(1, 3),
    st.sets(st.integers(1, 4)),
)


@settings(derandomize=True, deadline=None)
@given(st.lists(MEETINGS, max_size=8))
def test_meetings_share_a_bit_exactly_if_they_overlap(meetings):
    grid = Grid(meetings)
    for one, other in combinations(meetings, 2):
        assert bool(grid.bits([one]) & grid.bits([other])) != are_apart(one, other)
