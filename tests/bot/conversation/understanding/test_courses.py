import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.bot.conversation.understanding.catalogue import finder_of

ENGLISH = finder_of(
    {
        "MATH101": "Calculus I",
        "MATH102": "Calculus II",
        "MATH103": ("Linear Algebra", "MATH110", "Matrices"),
        "MATH201": "Statistics",
        "MATH202": "Bayesian Statistics",
        "ME103": "Statics",
        "CS101": "Introduction to Programming",
        "CS110": "C",
        "CS111": "C++",
        "CS301": "Operating Systems",
        "CS303": "Computer Networks",
        "CS305": "Compilers",
        "CS306": "Information Security",
        "EC101": "Microeconomics",
        "EC202": "Money and Banking",
        "EC300": "Risk",
        "PH100": "Mind, Brain and Society",
        "PH101": "Physics A",
        "PH102": "Physics B",
        "BI200": "Cell Biology",
        "HI100": "World History",
        "EN100": "English",
        "581325": "Cálculo Numérico",
        "007": "Espionage",
    }
)
CHINESE = finder_of(
    {
        "M1": "高等数学（上）",
        "M2": "高等数学（下）",
        "M3": "线性代数",
        "M4": "高等代数",
        "C1": "資料結構",
        "C2": "计算机网络",
        "C3": "C语言程序设计",
        "E1": "微观经济学",
        "K1": "物理化学",
        "P1": "马克思主义基本原理概论",
        "L1": "大学英语Ⅱ",
    }
)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("math 101", "MATH101"),
        ("Math-101", "MATH101"),
        ("ＭＡＴＨ１０１", "MATH101"),
        ("math110", "MATH103"),
        ("matrices", "MATH103"),
        ("007", "007"),
        ("calculus 2", "MATH102"),
        ("calculus two", "MATH102"),
        ("calc II", "MATH102"),
        ("calc", "MATH101 MATH102"),
        ("statistics", "MATH201"),
        ("stats", "MATH201"),
        ("statistcs", "MATH201"),
        ("LA", "MATH103"),
        ("os", "CS301"),
        ("lin alg", "MATH103"),
        ("linaer algebra", "MATH103"),
        ("intro to prog", "CS101"),
        ("money & banking", "EC202"),
        ("calculo numerico", "581325"),
        ("c++", "CS111"),
        ("c", "CS110"),
        ("comp", "CS305 CS303"),
        ("the statics course", "ME103"),
        ("CS301 Operating Systems", "CS301"),
        ("線性代數", "MATH103"),
    ],
)
def test_a_course_is_found_as_people_name_it(text, ids):
    assert ENGLISH.find(text) == tuple(ids.split())


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("線性代數", "M3"),
        ("线代", "M3"),
        ("线形代数", "M3"),
        ("高数", "M1 M2"),
        ("高數下", "M2"),
        ("高等数学1", "M1"),
        ("高代", "M4"),
        ("代数", "M3 M4"),
        ("资料结构", "C1"),
        ("数据结构", "C1"),
        ("计网", "C2"),
        ("c语言", "C3"),
        ("马原", "P1"),
        ("大学英语二", "L1"),
        ("linear algebra", "M3"),
    ],
)
def test_a_chinese_title_is_found_in_either_script_and_for_short(text, ids):
    assert CHINESE.find(text) == tuple(ids.split())


@pytest.mark.parametrize(
    "text",
    ["MATH104", "CS30", "CS301A", "Calculus III", "macroeconomics", "marine biology", "7", "?", ""],
)
def test_a_course_that_is_not_taught_is_not_taken_for_its_neighbour(text):
    assert ENGLISH.find(text) == ()
    assert ENGLISH.find_all(f"will I pass {text}") == ()


@pytest.mark.parametrize("text", ["宏观经济学", "有机化学", "高等数学三", "大学日语", "分析化学"])
def test_nor_is_a_chinese_one(text):
    assert CHINESE.find(text) == ()
    assert CHINESE.find_all(f"我{text}会挂吗") == ()


@pytest.mark.parametrize(
    ("text", "courses"),
    [
        ("Mind, Brain and Society, money and banking and CS 301", "PH100, EC202, CS301"),
        ("statics and stats", "ME103, MATH201"),
        ("calculus 1 and 2", "MATH101, MATH102"),
        ("in calculus I got a bad mark", "MATH101 MATH102"),
        ("is calculus I hard", "MATH101"),
        ("is physics a hard course", "PH101 PH102"),
        ("will i fial networks", "CS303"),
        ("will I pass history", "HI100"),
        ("am I failing english", "EN100"),
        ("how hard is IS", "CS306"),
        ("tell me about Risk", "EC300"),
        ("chances in 581325?", "581325"),
    ],
)
def test_every_course_in_a_sentence_is_found_in_order(text, courses):
    assert ENGLISH.find_all(text) == tuple(tuple(ids.split()) for ids in courses.split(","))


@pytest.mark.parametrize(
    ("text", "courses"),
    [
        ("线代和高数下哪个难", "M3, M2"),
        ("高数下学期开吗", "M1 M2"),
        ("我想学一下线性代数一定能过吗", "M3"),
        ("我M3会挂吗", "M3"),
    ],
)
def test_courses_are_found_in_a_chinese_sentence(text, courses):
    assert CHINESE.find_all(text) == tuple(tuple(ids.split()) for ids in courses.split(","))


@pytest.mark.parametrize(
    "text",
    [
        "what is my risk",
        "show my grade history",
        "is my information safe",
        "never mind",
        "who is at risk",
        "what in the world is this",
        "I need money for a new computer",
        "WHO IS FAILING",
        "计算一下我的绩点",
        "我的资料安全吗",
        "我在大学的排名高吗",
    ],
)
def test_ordinary_words_are_not_courses(text):
    assert ENGLISH.find_all(text) == CHINESE.find_all(text) == ()


def test_own_courses_decide_only_among_equals():
    assert ENGLISH.find("calc", frozenset({"MATH102"})) == ("MATH102",)
    assert ENGLISH.find("Calculus I", frozenset({"MATH102"})) == ("MATH101",)
    assert ENGLISH.find("statistics", frozenset({"MATH202"})) == ("MATH201",)


def test_namesakes_are_asked_about():
    assert finder_of({"A1": "Logic", "B1": "Logic"}).find("logic") == ("A1", "B1")


def test_a_code_wins_over_another_course_s_title():
    assert finder_of({"ART": "Drawing", "X1": "Art"}).find("ART") == ("ART",)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text(min_size=1, max_size=12).map(str.strip).filter(bool), unique=True))
def test_any_code_finds_its_own_course(codes):
    finder = finder_of({code: code for code in codes})
    assert [finder.find(code) for code in codes] == [(code,) for code in codes]


def test_the_letters_of_a_code_are_no_initials_of_a_title():
    titles = {"ME305": "Control Systems", "ME101": "Statics"}
    assert finder_of(titles).find("CS") == ("ME305",)
    assert "ME305" not in finder_of({**titles, "CS201": "Databases"}).find("CS")
