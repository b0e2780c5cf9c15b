import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.conversation.understanding.understand import Understanding, understand
from tests.bot.conversation.understanding.catalogue import finder_of
from tests.bot.conversation.understanding.labelled import ASKED_BY, finder


def meaning(text, role="student"):
    return understand(text, finder(), frozenset({role}))


@pytest.mark.parametrize(
    ("text", "count", "credits"),
    [
        ("suggest 3 electives", 3, None),
        ("recommend two courses within eighteen credits", 2, 18),
        ("I have twenty-four credits to fill, what should I take", None, 24),
        ("a couple of electives, max 7.5 ECTS", 2, 7.5),
        ("electives with a credit limit of 9", None, 9),
        ("pick three 2 credit electives", 3, None),
        ("which one should I take next term", None, None),
        ("I'm in year 2, what should I take in 2026-2", None, None),
        ("推荐两门选修，不超过二十五学分", 2, 25),
        ("推薦３堂課 十八個學分", 3, 18),
        ("推荐一下下一个学期的选修课", None, None),
        ("我大二，该选哪一门课", None, None),
    ],
)
def test_counts_and_credits_come_in_digits_and_words(text, count, credits):
    assert meaning(text) == Understanding("electives", count=count, credits=credits)


@pytest.mark.parametrize(
    ("text", "student"),
    [
        ("how is S00260 doing?", "S00260"),
        ("show student 007", "007"),
        ("look up 2021-CS-044", "2021-CS-044"),
        ("how is José Álvarez doing", "José Álvarez"),
        ("how is Will Smith doing", "Will Smith"),
        ("Golden Seal's grades", "Golden Seal"),
        ("查一下陳怡君的成績", "陳怡君"),
        ("张伟最近怎么样", "张伟"),
    ],
)
def test_a_student_is_passed_on_as_typed(text, student):
    assert meaning(text, "advisor") == Understanding("student", student=student)


@pytest.mark.parametrize("role", ["student", "teacher", "advisor"])
@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("who will fail?", "atrisk"),
        ("show me the grades of S00012", "student"),
        ("哪些課跟微積分有關", "assoc"),
        ("我会挂科吗", "forecast"),
        ("what should I take next term?", "electives"),
    ],
)
def test_a_role_does_not_change_a_plain_request(text, command, role):
    assert meaning(text, role).command == command


def test_a_role_settles_what_could_be_either():
    assert meaning("Statistics fail risk", "student").command == "forecast"
    assert meaning("Statistics fail risk", "teacher").command == "atrisk"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("switch to english", "en"),
        ("change from English to Chinese", "zh-Hans"),
        ("traditional chinese please", "zh-Hant"),
        ("請說中文", "zh-Hant"),
        ("请说中文", "zh-Hans"),
        ("英文看不懂", "zh-Hans"),
        ("不要简体，要繁体", "zh-Hant"),
        ("change the language", None),
    ],
)
def test_the_language_is_the_one_asked_for(text, language):
    assert meaning(text) == Understanding("language", language=language)


@pytest.mark.parametrize(
    "text",
    [
        "I don't agree",
        "I disagree",
        "should I agree?",
        "I agree?",
        "I might agree later",
        "我不同意",
        "同意吗",
        "ok",
        "please don't delete my account",
        "不要删除我的账号",
    ],
)
def test_agreeing_and_erasing_are_never_guessed(text):
    assert meaning(text).command not in ("consent", "forget")


@pytest.mark.parametrize("name", ["CS999", "organic chemistry", "Basket Weaving", "astrology"])
def test_a_course_that_is_not_taught_is_reported(name):
    assert meaning(f"will I pass {name}?") == Understanding("forecast", unknown_courses=(name,))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text() | st.text("一二十门学分 CS10.'+#iav,²٣½", max_size=12))
def test_any_text_gets_a_command_or_choices_but_not_both(text):
    meant = meaning(text, "advisor")
    assert not (meant.command and meant.alternatives)


@pytest.mark.parametrize(
    ("text", "command", "courses"),
    [
        ("will I pass English?", "forecast", (("EN1",),)),
        ("how many credits is english", "course", (("EN1",),)),
        ("reply in English", "language", ()),
        ("English please", "language", ()),
        ("English", "language", ()),
        ("help", "help", ()),
        ("who teaches Privacy", "course", (("LAW1",),)),
        ("privacy", "privacy", ()),
        ("data privacy law", "course", (("LAW2",),)),
    ],
)
def test_a_title_that_is_also_a_request_is_read_from_its_sentence(text, command, courses):
    titles = {"EN1": "English", "LAW1": "Privacy", "LAW2": "Data Privacy Law", "H1": "Help Desks"}
    meant = understand(text, finder_of(titles), frozenset({"student"}))
    assert (meant.command, meant.courses) == (command, courses)


@pytest.mark.parametrize(
    ("text", "command", "course"),
    [
        ("and algoritms?", "again", "Algorithms"),
        ("will i pass 3d printign", "forecast", "3D Printing"),
        ("what if i take programing next term", "whatif", "Programming"),
        ("lab. de redes de comptuadores i幾學分", "course", "Lab. de Redes de Computadores I"),
        ("is linear algebra hard", "course", "Álgebra Linear"),
        ("drawing幾學分", "course", "Drawing"),
        ("which courses are related to logic", "assoc", "Logic"),
        ("who is failing security", "atrisk", "Security"),
        ("spanish i", "course", "Spanish I"),
        ("will I pass probability", "forecast", "Probability"),
        ("what is my pass probability", "forecast", None),
        ("我的挂科概率", "forecast", None),
    ],
)
def test_titles_of_ordinary_words_survive_slips_and_other_scripts(text, command, course):
    titles = ["Algorithms", "3D Printing", "Programming", "Lab. de Redes de Computadores I"]
    titles += ["Álgebra Linear", "Drawing", "Logic", "Security", "Spanish I", "Probability"]
    codes = {title: f"X{number}" for number, title in enumerate(titles, 100)}
    catalogue = finder_of({code: title for title, code in codes.items()})
    meant = understand(text, catalogue, frozenset({ASKED_BY.get(command, "student")}))
    assert (meant.command, meant.courses) == (command, ((codes[course],),) if course else ())


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("is will power failing stats", "Will Power"),
        ("查一下翠綠考拉", "翠绿考拉"),
        ("等等要跟黃詩涵晤談，先讓我了解一下狀況", "黃詩涵"),
        ("高分析最近怎么样", "高分析"),
    ],
)
def test_an_advisee_is_known_by_name_whatever_its_words_mean(text, name):
    advisees = ["Will", "Will Power", "翠绿考拉", "黃詩涵", "高分析", ""]
    meant = understand(text, finder(), frozenset({"advisor"}), advisees=advisees)
    assert (meant.command, meant.student) == ("student", name)


@pytest.mark.parametrize(
    ("text", "unwanted"),
    [
        ("suggest electives but not robotics, acoustics or CS254", "ME266 ME270 CS254"),
        ("electives without robotics but including acoustics", "ME266"),
        ("recommend electives with no more than 20 credits including robotics", ""),
        ("recommend 3 electives, I don't want anything hard, include robotics", ""),
        ("i don't know what to take, maybe something with robotics", ""),
        ("推荐两门选修，密码学就不要了", "CS259"),
        ("推薦選修，不要密碼學，保留聲學", "CS259"),
    ],
)
def test_only_the_courses_turned_down_are_left_out_of_a_plan(text, unwanted):
    meant = meaning(text)
    assert meant.command == "electives"
    assert meant.courses
    assert meant.unwanted == tuple((id_,) for id_ in unwanted.split())


@pytest.mark.parametrize(
    ("text", "role", "command", "view"),
    [
        ("plot my rank", "student", "me", "chart"),
        ("download the class list", "teacher", "atrisk", "csv"),
        ("畫成圖", "student", "again", "chart"),
        ("what is my rank", "student", "me", None),
    ],
)
def test_a_chart_or_a_file_can_be_asked_for(text, role, command, view):
    assert meaning(text, role) == Understanding(command, view=view)
