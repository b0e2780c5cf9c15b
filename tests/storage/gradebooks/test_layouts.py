"""Platforms' exports and teachers' own sheets, and the class that each goes to."""

import openpyxl
import pytest

from storage.errors import Refusal
from storage.gradebooks.loading import load
from storage.importing.options import Importing
from tests.storage.registrar import export, rows

STUDENTS = "student_id,name,login,email\n" + "".join(
    f"00{n},Student {n},u{n},S{n}@example.edu\n" for n in range(1, 7)
)
ROSTER = "student_id,term,course_id,section\n" + "".join(
    f"00{n},2025-1,CS101,{'A' if n < 4 else 'B'}\n" for n in range(1, 7)
)
WORK = "student_id item score mark max_score"
CANVAS = """
    Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (150834),Essay (150835),Labs Current Score,Current Score,Unposted Current Score,Final Score
    ,,,,,,Manual Posting,,,,
        Points Possible,,,,,10.00,50.00,(read only),(read only),(read only),(read only)
    "One, Student",4,001,u1,Lecture,9.50,40.00,95,95,82.5,15.8
    "Two, Student",5,,u2,Lecture,EX,,,,,0
    "Three, Student",6,003,u3,Lecture,,N/A,,,,0
    "Student, Test",99,,3c4d5e,Lecture,1.00,,10,10,10,2
"""  # noqa: E501


@pytest.fixture
async def read(registrar):
    await registrar.sync(STUDENTS, ROSTER)

    async def read(content, columns=WORK, name=None, encoding="utf-8"):
        is_text = isinstance(content, str)
        await registrar.sync(
            export(registrar.folder, content, name, encoding) if is_text else content
        )
        assert set(await registrar.stored("outcome")) == {"pending"}
        return sorted(set(rows(await load(registrar.store), columns)), key=str)

    return read


async def test_canvas(read):
    assert await read(CANVAS) == [
        ("001", "Essay", 40, "", 50),
        ("001", "Lab 1", 9.5, "", 10),
        ("002", "Essay", None, "", 50),
        ("002", "Lab 1", None, "excused", 10),
        ("003", "Essay", None, "excused", 50),
        ("003", "Lab 1", None, "", 10),
    ]
    assert await read(CANVAS, "term course_id section item released") == [
        ("2025-1", "CS101", "A", "Essay", False),
        ("2025-1", "CS101", "A", "Lab 1", True),
    ]
    assert await read(CANVAS.replace("82.5", "95"), "released") == [True]


async def test_canvas_in_another_locale(read):
    german = CANVAS.replace(",", ";").replace("; ", ", ").replace(".", ",")
    assert ("001", "Lab 1", 9.5, "", 10) in await read(german)


@pytest.mark.parametrize(
    "header",
    [
        "First name,Last name,ID number,Email address,Assignment: Essay (Real),"
        "Assignment: Essay (Percentage),Assignment: Essay (Letter),Course total (Real),"
        "Last downloaded from this course",
        "Vorname,Nachname,ID-Nummer,E-Mail-Adresse,Aufgabe: Essay (Punkte),"
        "Aufgabe: Essay (Prozentwert),Aufgabe: Essay (Note),Kurs gesamt (Punkte),Zuletzt geladen",
        "名字,姓氏,學號,電子郵件信箱,作業: Essay (實得分數),作業: Essay (百分比),"
        "作業: Essay (文字等第),課程總分 (實得分數),最後下載",
    ],
    ids=("English", "German", "Chinese"),
)
async def test_moodle(read, header):
    body = "\nS,One,,s1@example.edu,15.00,75.00 %,C,15,1759000000\nS,Two,002,,-,-,-,-,1759000000"
    assert await read(header + body) == [
        ("001", "Essay", 15, "", 20),
        ("002", "Essay", None, "", 20),
    ]


async def test_gradescope(read):
    assert await read("""
        Name,SID,Email,Lab 1,Lab 1 - Max Points,Lab 1 - Submission Time,Lab 1 - Lateness (H:M:S),Total Lateness (H:M:S)
        One,001,,8.0,10.0,2025-10-01 09:00:00 -0700,00:00:00,00:00:00
        Two,,s2@example.edu,,10.0,2025-10-01 09:00:00 -0700,00:00:00,00:00:00
        Three,3,,,10.0,,00:00:00,00:00:00
    """) == [  # noqa: E501
        ("001", "Lab 1", 8, "", 10),
        ("002", "Lab 1", None, "submitted", 10),
        ("003", "Lab 1", None, "", 10),
    ]


async def test_blackboard(read):
    text = """
        Last Name|Username|Student ID|Last Access|Total [Total Pts: up to 30 Score] ¦17|Exam 1 [Total Pts: 100 Score] ¦18|Group [Total Pts: 0 Text] ¦19
        One|u1||2025-10-01|25|88.00|3
        Two|u2||2025-10-01|20|Needs Grading(99.00)|4
        Three|u3||2025-10-01|0|In Progress|4
    """.replace("|", "\t").replace("¦", "|")  # noqa: E501
    assert await read(text, name="gc.xls", encoding="utf-16") == [
        ("001", "Exam 1", 88, "", 100),
        ("002", "Exam 1", None, "submitted", 100),
        ("003", "Exam 1", None, "", 100),
    ]


async def test_brightspace(read):
    text = """
        OrgDefinedId,Username,Lab 4 Points Grade <Numeric MaxPoints:10 Weight:25 Category:Lab work CategoryWeight:10>,Lab work Subtotal Numerator,Exam Points Grade <Numeric MaxPoints:80 Weight:40>,Calculated Final Grade Numerator,Calculated Final Grade Denominator,End-of-Line Indicator
        #004,#u4,7,7,,7,10,#
        #005,#u5,7,7,,7,10,#
    """  # noqa: E501
    assert await read(text, "section item score max_score weight") == [
        ("B", "Exam", None, 80, 40),
        ("B", "Lab 4", 7, 10, 2.5),
    ]


async def test_a_teachers_workbook_with_titles_two_headers_and_averages(read, tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["程序设计 成绩登记表"],
        [
            "序号",
            "学号",
            "姓名",
            "作业(60%)",
            None,
            "期中（30%）",
            "Quiz 1 /20",
            "缺勤次数",
            "总评",
            "备注",
        ],
        [None, None, None, 1, 2],
        [1, 1, "甲", 80, 90, "缓考", 17, 0, 51, "班长"],
        [2, 2, "乙", "缺交", 70, 55, "15/20", 3, 37],
        [3, None, "Student 3", 10, 10, 10, 10, 1, 10],
        [None, None, "平均分", 45, 57, 32, 14],
    ):
        book.active.append(row)
    book.save(tmp_path / "mine.xlsx")
    assert await read(tmp_path / "mine.xlsx", f"{WORK} weight") == [
        ("001", "Quiz 1", 17, "", 20, None),
        ("001", "作业 1", 80, "", None, 30),
        ("001", "作业 2", 90, "", None, 30),
        ("001", "期中", None, "excused", None, 30),
        ("002", "Quiz 1", 15, "", 20, None),
        ("002", "作业 1", None, "", None, 30),
        ("002", "作业 2", 70, "", None, 30),
        ("002", "期中", 55, "", None, 30),
    ]


async def test_rows_of_maxima_and_weights(read):
    text = "Email,Midterm,Final\n,%,pts\nOut of,50,100\nWeight,40%,60%"
    text += "\ns1@example.edu,41,\ns2@example.edu,41,"
    assert await read(text, "item score max_score weight") == [
        ("Final", None, 100, 60),
        ("Midterm", 41, 50, 40),
    ]


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        (["P,L,A,", "P,E,P,", "A,A,A,"], [(2, 3), (2, 2), (0, 3)]),
        (["✓,✓,,", "✓,,,", ",,✓,"], [(2, 3), (1, 3), (1, 3)]),
        ([",缺,,", "缺,缺,,", ",,,"], [(1, 2), (0, 2), (2, 2)]),
    ],
    ids=("letters", "ticks alone", "absences alone"),
)
async def test_attendance_is_one_item(read, marks, expected):
    body = "".join(f"\n00{n},N,{row}" for n, row in enumerate(marks, 1))
    found = await read(
        f"Student ID,Name,9/1,9/8,Sep 15,Week 4{body}", "student_id item score max_score"
    )
    name = "出勤" if "缺" in body else "Attendance"
    assert [row[1:] for row in found] == [(name, *pair) for pair in expected]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Name,Midterm\nStudent 1,40\nStudent 2,50", "names alone are never matched"),
        ("Student ID,Midterm\n8,40\n9,50", "the records have 0 of 2"),
        ("Student ID,Midterm\n001,40\n002,4o\n003,1", 'row 3 .*an unreadable score, "4o"'),
        (
            "Student ID,Username,Midterm\n001,,40\n,u1,50\n2,,1\n3,,1",
            "two rows with different scores",
        ),
        ("Student ID,Week 1,Week 2\n001,x,\n002,,x", "no column holds the points"),
    ],
    ids=("names", "strangers", "typo", "twice", "crosses"),
)
async def test_what_is_refused(read, text, cause):
    with pytest.raises(Refusal, match=cause):
        await read(text)


async def test_of_classes_with_the_same_students_the_file_or_the_operator_names_one(
    read, registrar
):
    await registrar.sync(ROSTER.replace("CS101", "MA101"))
    with pytest.raises(Refusal, match="several classes alike: CS101 in 2025-1, MA101 in 2025-1"):
        await read(CANVAS)
    assert await read(CANVAS, "course_id", "2025-10-01T1200_Grades-MA_101.csv") == ["MA101"]
    registrar.importing = Importing(course="CS101")
    assert await read(CANVAS, "course_id") == ["CS101", "MA101"]


async def test_an_export_goes_to_this_terms_class_even_if_its_roster_comes_with_it(registrar):
    past = "student_id,term,course_id,grade\n" + "".join(
        f"00{n},2024-2,OLD1,70\n" for n in (1, 2, 3)
    )
    await registrar.sync(CANVAS, past, ROSTER, STUDENTS)
    assert set(rows(await load(registrar.store), "course_id section")) == {("CS101", "A")}
