"""Meeting times, from a registrar's columns and rows to the sections of a course."""

import pytest

from engine.planning.timetable.offerings import as_written, sections_of
from storage.importing.file_kinds.offerings import OFFERINGS
from storage.importing.merging.rules import followed_by
from storage.importing.options import Grading, Importing
from storage.importing.values.results import Grader
from storage.records.frames import plain_frame
from tests.storage.registrar import export, read


def sections(tmp_path, *lines):
    stored = read(export(tmp_path, "\n".join(lines))).tables["offerings"]
    return sections_of(plain_frame(stored))["A1"]


@pytest.mark.parametrize(
    ("headers", "cells", "state", "text"),
    [
        ("Start Time,End Time,Days of Week", "1:00 PM,1:50 PM,TR", "known", "TR 1:00 PM-1:50 PM"),
        ("Start Time,End Time,Pattern Code", "0900,0950,TR", "unread", "09:00-09:50"),
        ("Days,Start Time", "TR,0900", "unread", "TR 09:00-"),
        ("Days,Start Time,End Time", "TR,,", "unannounced", "TR TBA"),
        ("Days,Start Time,End Time", ",TBA,TBA", "unannounced", "TBA"),
        ("星期,节次,周次", "3,5-6,1-8", "known", "周3 第5-6节 (1-8)"),
        (
            "schedule,Start Date,End Date",
            "Mon 9-10,2026-01-05,2026-02-27",
            "known",
            "Mon 9-10 (2026-01-05 to 2026-02-27)",
        ),
    ],
)
def test_no_part_of_a_time_is_dropped(tmp_path, headers, cells, state, text):
    (section,) = sections(tmp_path, f"term,course_id,{headers}", f"2026-1,A1,{cells}")
    assert (section.state, section.text) == (state, text)


def test_rows_of_one_section_keep_their_own_component_weeks_and_room(tmp_path):
    found = sections(
        tmp_path,
        "term,course_id,section,component,schedule,weeks,room",
        "2026-1,A1,1,LEC,Mon 9-10; Tue 9-10,1-2,Aula",
        "2026-1,A1,1,Lecture,Wed 9-10,3,",
        "2026-1,A1,1,Laboratory,Thu 9-10,,B2",
    )
    meetings = {
        (each.component, meeting.day, meeting.weeks.numbers, meeting.room)
        for each in found
        for meeting in each.meetings
    }
    assert as_written(found) == "[Mon 9-10;Tue 9-10;Wed 9-10 (1-2;1-2;3)] + [Thu 9-10]"
    assert meetings == {
        ("lecture", 0, (1, 2), "Aula"),
        ("lecture", 1, (1, 2), "Aula"),
        ("lecture", 2, (3,), ""),
        ("lab", 3, (), "B2"),
    }


def test_a_finer_second_code_numbers_the_sections(tmp_path):
    lines = "學年,學期,課號,課程代碼,上課時間", "114,1,9001,A1,一1", "114,1,9002,A1,二1"
    assert [(s.label, s.text) for s in sections(tmp_path, *lines)] == [
        ("9001", "一1"),
        ("9002", "二1"),
    ]


def test_a_class_that_moves_leaves_its_weeks_and_room_behind(tmp_path):
    def stored(columns, cells):
        file = export(tmp_path, f"term,course_id,section,{columns}\n2026-1,A1,1,{cells}")
        return read(file).tables["offerings"]

    def after(later):
        merged = followed_by(OFFERINGS, first, later, Grader(Grading(), Importing()))
        return plain_frame(merged)[["component", "weeks", "room"]].values.tolist()

    first = stored("component,schedule,weeks,room", "lab,Mon 9-10,1-8,B2")
    assert after(stored("teacher_id", "T1")) == [["lab", "1-8", "B2"]]
    assert after(stored("schedule", "Tue 9-10")) == [["lab", "", ""]]
