from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.support.requirement_sketches import read, reader, sketch
from engine.prerequisites import Requirement
from engine.prerequisites.catalogue import Marking
from engine.scale import Scale

READER = reader()


@pytest.mark.parametrize(
    "text",
    [
        "MA101 and (CS101 or CS102)",
        "ma101 AND (cs101 Or cs102).",
        "MA 101 & [CS-101 | CS 102]",
        "MA101&&(CS101||CS102)",
        "MA101; CS101 or CS102",
        "MA101, and CS101 or CS102",
        "MA101\nCS101 or CS102",
        "MA101 + CS101/CS102",
        "MA101, (CS101/CS102)",
        "MA101 and (CS 101 or 102)",
        "MA101 and one of CS101, CS102",
        "MA101 and either OLD7 or CS102",
        "MA101 and CS101 (or CS102)",
        "Prerequisites: completion of MA101.\u00a0CS101 or CS102 is required.",
        "MA101 Calculus and (程序设计 or Data Structures (CS102))",
        "ＭＡ１０１且（CS101或CS102）",
        "先修课程：MA101；《程序设计》、CS102任选一门。",
        "須先修畢MA101，以及CS101、CS102二擇一",
    ],
)
def test_common_spellings_mean_the_same(text):
    assert sketch(READER.read(text)) == "(MA101 & (CS101 | CS102))"


READINGS = """
MA101, CS101, or CS102 => (MA101 | CS101 | CS102)
MA101, CS101 and CS102 => (MA101 & CS101 & CS102)
MA101 and CS101, or CS102 => ((MA101 & CS101) | CS102)
MA101, CS101 or CS102, PH101 => (MA101 & (CS101 | CS102) & PH101)
logic and sets and CS101 => (MA102 & CS101)
Seminar (PH101) => PH101
高等数学和概率论与数理统计 => (MA201 & PH102)
高等数学、程序设计或CS102 => (MA201 | CS101 | CS102)
MA101 with a grade of C or better and CS101 with a B or better => (MA101≥C & CS101≥B)
C- or higher in MA101 and CS101 => (MA101≥C- & CS101≥C-)
A grade of B or better in MA101; A or better in CS101 => (MA101≥B & CS101≥A)
MA101 or MA102 (minimum grade “C”) => (MA101≥C | MA102≥C)
MA101, MA102, all with C or better => (MA101≥C & MA102≥C)
MA101; MA102 (with a grade of C or better in each) => (MA101≥C & MA102≥C)
MA101; MA102 and CS101; all with a C or better => (MA101≥C & MA102≥C & CS101≥C)
MA101 or equivalent skills and experience => (MA101 | <equivalent skills and experience>)
MA101 (C-) and CS101 (70%) => (MA101≥C- & CS101≥70%)
MA101, 102 and 201 => (MA101 & MA102 & MA201)
None. MA101 recommended => advice MA101
Prerequisite: MA101 Corequisite: CS101 => (MA101 & CS101~)
须先修高等数学且成绩达70分以上 => MA201≥70
MA101 with a grade of CR => MA101
高等数学成绩不低于70分 => MA201≥70
MA201、CS101成績均須達70分以上 => (MA201≥70 & CS101≥70)
MA201（良好及以上） => MA201≥良好
Two of MA101, CS101, or CS102 => 2of(MA101 | CS101 | CS102)
2 of MA101/CS101/CS102 => 2of(MA101 | CS101 | CS102)
at least two of the following: (MA101, CS101, CS102) => 2of(MA101 | CS101 | CS102)
MA101、CS101、CS102三选二 => 2of(MA101 | CS101 | CS102)
下列课程任选两门：MA101、CS101、CS102 => 2of(MA101 | CS101 | CS102)
One of MA101, MA102 and one of CS101, CS102 => ((MA101 | MA102) & (CS101 | CS102))
One of MA101 or MA102, and CS101 => ((MA101 | MA102) & CS101)
Two of MA101, MA102, CS101, or consent => (2of(MA101 | MA102 | CS101) | <consent>)
CS1XX => (CS101 | CS102)
CS% => (CS101 | CS102 | CS201)
two MA 1xx courses => 2of(MA101 | MA102)
6 credits from MA* => 6cr(MA101 | MA102 | MA201)
MA101 and 120 credits => (MA101 & 120cr)
修满60学分 => 60cr
MA101; corequisite: CS101 => (MA101 & CS101~)
Credit or concurrent registration in CS101 or CS102 => (CS101~ | CS102~)
CS101 (may be taken concurrently) and MA101 => (CS101~ & MA101)
MA101/Coreq: MA102 => (MA101 | MA102~)
程序设计（可同时修读） => CS101~
Prereq: MA101. Antireq: CS101, CS102 => (MA101 & not (CS101~ | CS102~))
MA101. Not open to students with credit in CS101. => (MA101 & not CS101~)
MA101 and not CS101 => (MA101 & not CS101~)
MA101；已修过程序设计者不得选修 => (MA101 & not CS101~)
未修高等数学者不得选修 => MA201
MA101; CS101 recommended => (MA101 & advice CS101)
MA101 required and CS101 recommended => (MA101 & advice CS101)
MA101 (CS101 is strongly recommended) => (MA101 & advice CS101)
MA101，建议先修程序设计 => (MA101 & advice CS101)
MA101 or equivalent and CS101 => ((MA101 | <equivalent>) & CS101)
MA101 and CS101 or permission of the dean => ((MA101 & CS101) | <permission of the dean>)
MA101. CS101. Or instructor consent. => ((MA101 & CS101) | <instructor consent>)
MA101 and junior or senior standing => (MA101 & <junior or senior standing>)
MA101; Law or History majors only => (MA101 & <Law or History majors only>)
高等数学或经任课教师同意 => (MA201 | <经任课教师同意>)
高等数学，限大三以上学生 => (MA201 & <限大三以上学生>)
MA101 (students admitted from 2019) => scoped MA101
GEO 200 and BIO1XX => (?GEO 200 & ?BIO1XX)
MA101 and CS101 or CS102 => {((MA101 & CS101) | CS102) ; (MA101 & (CS101 | CS102))}
MA101 and CS101 or a test => {((MA101 & CS101) | <a test>) ; (MA101 & (CS101 | <a test>))}
MA101, or CS101 with a C or better => ({MA101 ; MA101≥C} | CS101≥C)
MA101, CS101 or CS102 => {(MA101 | CS101 | CS102) ; (MA101 & (CS101 | CS102))}
MA101 and CS101 with a C or better => ({MA101 ; MA101≥C} & CS101≥C)
"""


@pytest.mark.parametrize("line", READINGS.strip().splitlines())
def test_each_kind_of_condition_is_read(line):
    text, expected = line.split(" => ")
    assert sketch(READER.read(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "MA101 or MA102) and (CS101 or CS102)",
        "MA101 and (CS101 or CS102",
        "MA101. This is waived for transfer students.",
        "MA101; graduate students by permission",
        "MA101 unless the placement test was passed",
        "MA101；转专业学生可免修",
        "MA101. Equivalent work experience counts",
        "MA101. Transfer students take the placement test",
        "MA101. Instructor consent overrides",
        "高等数学。通过测试即算",
        "MA101 and Calculus II",
        "MA101 and Seminar",
        "MA101 or higher",
        "MA101*",
        "MA101 CS101",
        "MA101, CS101 recommended",
        "(MA101 recommended) or CS101",
        "not MA101 or CS101",
        "Three of MA101, CS101",
        "One of the following: MA101; CS101",
        "Either MA101 or CS101 and CS102",
        "Antireq: MA101; CS101",
        "Law majors: MA101; History majors: CS101",
        "Required",
        "see the handbook",
        "(" * 400 + "CS101" + ")" * 400,
        "CS101 or " * 3000 + "CS102",
    ],
    ids=lambda text: text[:40],
)
def test_what_is_not_understood_leaves_all_of_it_unread(text):
    assert READER.read(text).kind == "unread"


@pytest.mark.parametrize("text", ["", "none", "None.", "N/A", "-", "无", "Prerequisites: none"])
def test_nothing_is_asked(text):
    assert READER.read(text) == Requirement()


def test_the_three_columns_make_one_requirement_of_which_only_the_first_comes_before():
    need = READER.read("MA101; MA102 recommended", "CS101 or CS102", "PH101 and PH102")
    assert sketch(need) == "(MA101 & advice MA102 & (CS101~ | CS102~) & not (PH101~ | PH102~))"
    assert need.prerequisites == ("MA101",)


def test_codes_that_differ_only_in_case_or_in_a_gap_between_digits_stay_apart():
    codes = ["ab1", "AB1", "BUS1 20", "BUS 120"]
    assert read("ab1, AB1, bus1 20, bus120", codes).prerequisites == tuple(codes)
    assert read("Ab1", codes).kind == "unread"


def test_a_grade_is_put_on_the_engines_scale_only_if_it_is_a_pass_there():
    percent, german = Scale(0, 100, 60), Scale(1, 5, 2)
    assert [Marking().mark_of(percent, g) for g in ("70", "70%", "2.0", "C")] == [
        70,
        70,
        None,
        None,
    ]
    assert Marking().mark_of(replace(german, low_is_good=True), "2.5") == 3.5


PIECES = [
    "MA101", "CS1XX", "XY 99", "and", "or", ",", ";", ".", "(", ")", "/", "、", "two of", "not",
    "任选一门", "with a C or better", "B or better in", "or equivalent", "recommended", "coreq:",
    "antireq:", "6 credits", "from", "instructor consent", "concurrently", "102", "none", "\n",
]  # fmt: skip


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9))
def test_a_word_that_is_not_known_is_never_passed_over(pieces):
    READER.read(" ".join(pieces))
    assert READER.read(" ".join([*pieces, "; blorp"])).kind == "unread"
