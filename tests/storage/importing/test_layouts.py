"""Made-up exports in the layouts of real student record systems."""

import pytest

from storage.errors import Refusal
from tests.storage.registrar import HEADER, attempts, export, read, rows

LETTERS = {"scale": "us-letter"}


def test_zhengfang_joins_year_and_term_and_takes_no_grade_point_for_the_grade(tmp_path):
    file = export(tmp_path, """
        学年,学期,学号,姓名,课程代码,课程名称,课程性质,学分,绩点,成绩,学分绩点,成绩性质,是否成绩作废,任课教师,教学班
        2023-2024,1,0201,张三,B01,高等数学（上）,专业必修课,5.0,0,52,0,正常考试,否,"王五,赵六",数学-01
        2023-2024,1,0201,张三,B01,高等数学（上）,专业必修课,5.0,1.0,60,5,补考一,否,王五,数学-01
        """, encoding="gbk")  # fmt: skip
    assert attempts(read(file), "student_id term course_id attempt grade credits teacher_id") == [
        ("0201", "2023-2024-1", "B01", "1", "52", "5", "王五;赵六"),
        ("0201", "2023-2024-1", "B01", "2", "60", "5", "王五"),
    ]


def test_resit_and_retake_columns_are_further_attempts(tmp_path):
    file = export(tmp_path, """
        学号：0201　姓名：张三
        学年,学期,课程代码,课程名称,学分,平时成绩,期末成绩,成绩,补考成绩,重修成绩
        2019-2020,2,B01,高数,5,70,40,49,55,71
        2019-2020,2,B02,英语,2,90,80,83,\xa0,\xa0
        """)  # fmt: skip
    assert attempts(read(file), "student_id course_id attempt grade") == [
        ("0201", "B01", "1", "49"),
        ("0201", "B01", "2", "55"),
        ("0201", "B01", "3", "71"),
        ("0201", "B02", "1", "83"),
    ]


def test_a_heading_gives_the_term_of_the_rows_below_it(tmp_path):
    file = export(tmp_path, """
        学年学期：2019-2020学年第一学期
        课程/环节,学分,修读性质,成绩,备注
        [0101]高等数学,5,初修,88,
        学年学期：2019-2020学年第二学期
        课程/环节,学分,修读性质,成绩,备注
        [0102]线性代数,3,初修,良好,转专业
        """)  # fmt: skip
    batch = read(file, student="7")
    assert attempts(batch) == [
        ("7", "2019-2020学年第一学期", "0101", "88"),
        ("7", "2019-2020学年第二学期", "0102", "良好"),
    ]
    assert rows(batch.tables["course_terms"], "course_title") == ["线性代数", "高等数学"]


def test_a_term_and_student_printed_on_a_groups_first_row_hold_for_the_group(tmp_path):
    file = export(tmp_path, """
        学号,学年学期,课程,综合成绩
        1,2019-2020-1,[01]甲,80
        ,,[02]乙,81
        ,2019-2020-2,[03]丙,82
        2,2019-2020-1,[01]甲,83
        ,,[02]乙,84
        """)  # fmt: skip
    assert attempts(read(file), "student_id term grade") == [
        ("1", "2019-2020-1", "80"),
        ("1", "2019-2020-1", "81"),
        ("1", "2019-2020-2", "82"),
        ("2", "2019-2020-1", "83"),
        ("2", "2019-2020-1", "84"),
    ]


def test_a_stray_blank_term_is_not_filled_from_above(tmp_path):
    file = export(tmp_path, f"{HEADER}\n1,2025-1,A,80\n1,,B,70\n1,2025-2,C,60\n")
    with pytest.raises(Refusal, match=r"row 3 .*no term"):
        read(file)


@pytest.mark.parametrize("slash", ["∕", "／"])
def test_taipei_has_titles_for_ids_and_taiwanese_years(tmp_path, slash):
    file = export(tmp_path, f"""
        學號,系級,學年,學期,科目名稱,必選修類別（必{slash}選{slash}通）,學分數,開課系所,學期成績
        411,資工2,112,1,微積分,必,3,數學系,78
        """)  # fmt: skip
    assert attempts(read(file), "term course_id category credits grade") == [
        ("112-1", "微積分", "必", "3", "78")
    ]


def test_a_header_may_be_split_over_two_rows(tmp_path):
    file = export(tmp_path, """
        112學年度第1學期成績一覽表
        學號,課程,課程,學分,等第
        ,識別碼,名稱,,成績
        B11,201 10,微積分,4,A+
        """, encoding="big5")  # fmt: skip
    batch = read(file, {"scale": "taiwan-letter"})
    assert attempts(batch) == [("B11", "112學年度第1學期", "201 10", "A+")]


def test_a_second_header_row_tells_the_final_grade_from_its_parts(tmp_path):
    file = export(tmp_path, "学号,学期,课程号,成绩,,\n,,,平时,期末,总评\n1,2025-1,A,90,70,76\n")
    assert attempts(read(file), "grade") == ["76"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "SHRTCKN_PIDM,SHRTCKN_TERM_CODE,SHRTCKN_SUBJ_CODE,SHRTCKN_CRSE_NUMB,"
            "SHRTCKG_CREDIT_HOURS,SHRTCKG_GRDE_CODE_FINAL,SHRTCKN_REPEAT_COURSE_IND\n"
            "77,202410,MATH,0101,3.000,B+,I",
            ("77", "202410", "MATH 0101", "3", "B+"),
        ),
        (
            "Query results,1\n"
            "A.EMPLID,A.STRM,B.SUBJECT,B.CATALOG_NBR,A.UNT_TAKEN,A.CRSE_GRADE_OFF\n"
            "0077,2248,MATH, 101,3,B+",
            ("0077", "2248", "MATH 101", "3", "B+"),
        ),
        (
            "STC.PERSON.ID|STC.TERM|STC.COURSE.NAME|STC.CMPL.CRED|STC.VERIFIED.GRADE\n"
            "77|2025FA|MATH-101|3.00|B+",
            ("77", "2025FA", "MATH-101", "3", "B+"),
        ),
        (
            "Student GUID,Academic Year,Academic Term,Course Prefix,Course Number,"
            "Number of Credits Attempted,Grade\n77,2023-24,Fall,MAT,101,3,A",
            ("77", "2023-24 Fall", "MAT 101", "3", "AU"),
        ),
    ],
    ids=["Banner", "PeopleSoft", "Colleague", "PDP, where A is audit"],
)
def test_american_systems_need_no_mapping(tmp_path, content, expected):
    batch = read(export(tmp_path, content), LETTERS)
    assert attempts(batch, "student_id term course_id credits grade") == [expected]


def test_qis_subtotals_are_no_exams_and_tries_order_one_terms_sittings(tmp_path):
    file = export(tmp_path, """
        Matrikelnr.;Prüfungsnr.;Prüfungstext;Semester;Note;Status;ECTS;Versuch
        5;110;Analysis;WiSe 2023/24;2,3;bestanden;7,5;2
        5;110;Analysis;WiSe 2023/24;5,0;nicht bestanden;7,5;1
        5;120;Total Quality;SoSe 2024;1,0;bestanden;5;3
        5;8999;Gesamtkonto;SoSe 2024;1,8;;12,5;
        5;;Zwischensumme;;1,8;;12,5;
        """, encoding="cp1252")  # fmt: skip
    batch = read(file, {"scale": "german"})
    assert attempts(batch, "course_id attempt grade credits") == [
        ("110", "1", "5,0", "7.5"),
        ("110", "2", "2,3", "7.5"),
        ("120", "1", "1,0", "5"),
    ]
    assert "5 rows read; taken: 3; totals: 2" in next(batch.parts[0].lines())


def test_a_class_sheet_has_courses_in_its_headers_beside_totals_and_ranks(tmp_path):
    file = export(tmp_path, """
        2023-2024学年第一学期班级成绩表
        序号,学号,姓名,高等数学/必修课/3.25,C/C++/选修课/2,总成绩,平均分,名次
        1,01,张三,0,,0,0,2
        2,02,李四,90,优秀,185,92.5,1
        ,平均分,,45,95,,,
        """)  # fmt: skip
    assert attempts(read(file), "student_id course_id category credits grade") == [
        ("01", "高等数学", "必修课", "3.25", "0"),
        ("02", "C/C++", "选修课", "2", "优秀"),
        ("02", "高等数学", "必修课", "3.25", "90"),
    ]


def test_a_class_sheet_may_give_credits_in_a_row_and_needs_a_term(tmp_path):
    file = export(tmp_path, "Roll No,Algebra,Logic,CGPA\nCredits,4,2,\n1,A,-,4\n2,C,B,2.3\n")
    with pytest.raises(Refusal, match="column per course, but no column holds term"):
        read(file, LETTERS)
    assert attempts(read(file, LETTERS, term="2025-1"), "student_id course_id credits grade") == [
        ("1", "Algebra", "4", "A"),
        ("2", "Algebra", "4", "C"),
        ("2", "Logic", "2", "B"),
    ]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("student_id,term,course_id,section\n1,2025-1,A,1", "grades"),
        ("student_id\n1", "students"),
        ("student_id,program,entrance_score,siblings\n1,CS,90,2", "students"),
        ("student_id,term,program\n1,2025-1,CS", "students"),
        ("course_id\nMATH 101", "courses"),
        ("id,name,credits\nA,Algebra,3", "courses"),
        ("term,course_id\n2025-1,A", "offerings"),
        ("staff_id,role,course_id\nT,Teacher,A", "staff"),
        ("student_id,term,visits,score\n1,2025-1,3,80", "activity"),
        ("student_id,term,MATH101,CS102\n1,2025-1,70,80", "wide"),
    ],
)
def test_a_files_kind_is_known_from_its_columns(tmp_path, content, kind):
    (part,) = read(export(tmp_path, content)).parts
    assert (part.kind, len(part.frame) > 0) == (kind, True)


def test_the_operators_headers_win_and_several_are_joined(tmp_path):
    file = export(tmp_path, "who,when,dept,level,grade,official\n1,2025-1,M,100,10,80\n")
    columns = {"who": "student_id", "when": "term", "official": "grade"}
    columns |= {"dept": "course_id", "level": "course_id"}
    assert attempts(read(file, columns=columns)) == [("1", "2025-1", "M 100", "80")]


def test_a_course_and_term_may_be_given_for_the_whole_file(tmp_path):
    file = export(tmp_path, "Student ID,Score\n1,80\n")
    assert attempts(read(file, term="2025-1", course="A")) == [("1", "2025-1", "A", "80")]
    titled = export(tmp_path, "Course code:,A,Term:,Fall 2025\nStudent ID,Score\n1,80\n")
    assert attempts(read(titled)) == [("1", "Fall 2025", "A", "80")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("student_id,term,course_id,Punkte\n1,2025-1,A,80", '"Punkte" = "grade"'),
        ("学号,学期,课程号,期末成绩\n1,2025-1,A,80", '"期末成绩" = "grade"'),
        ("student_id,term,Fach,grade\n1,2025-1,A,80", 'no column holds course_id.*"Fach"'),
        ("id,who,term,course_id,grade\n1,x,2025-1,A,80\n2,x,2025-1,B,70", "holds student_id"),
        (f"{HEADER},grade\n1,2025-1,A,80,70", "both hold grade"),
        ("student_id,MATH101\n1,80\nstudent_id,CS102\n1,70", "row 3: a second table"),
        ("1,2025-1,A,80\n2,2025-1,A,70", "no column names a student or a course"),
    ],
)
def test_an_unclear_layout_is_refused_not_misread(tmp_path, content, message):
    with pytest.raises(Refusal, match=message):
        read(export(tmp_path, content))
