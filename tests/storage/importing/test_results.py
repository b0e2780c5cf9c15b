import math

import pytest
from pydantic import ValidationError

from storage.importing.options import Grading, Importing
from storage.importing.values.fields import category_of
from storage.importing.values.results import Grader


def reading(grade, status="", **grading):
    result = Grader(Grading(**grading), Importing()).read(grade, status)
    assert result.fault is None
    return result.outcome, None if math.isnan(result.mark) else result.mark, result.earns_credit


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("优秀 优", ("passed", 95, True)),
        ("及格", ("passed", 65, True)),
        ("不及格", ("failed", 0, False)),
        ("60 60,0 60.00 ６０ 60% 60分", ("passed", 60, True)),
        ("18,5", ("failed", 18.5, False)),
        ("P S cr TR S/P 合格 通过 通過 免修 抵免", ("passed", None, True)),
        ("NP U NC U/F 不合格 不通过 不通過", ("failed", None, False)),
        ("缺考 旷考 作弊 违纪 WF", ("failed", 0, False)),
        ("W WP WU 停修 撤選 退選 弃修", ("withdrawn", None, False)),
        ("I NG AU AUD 缓考 0(缓考)", ("no_result", None, False)),
        ("IP NR 在修 成績未到 -- NA", ("awaited", None, False)),
        ("作废 覆盖", ("void", None, False)),
    ],
)
def test_grade_words_need_no_config(words, expected):
    assert {reading(word) for word in words.split()} == {expected}


@pytest.mark.parametrize(
    ("scale", "grade", "expected"),
    [
        ("us-letter", "a+", ("passed", 4, True)),
        ("us-letter", "D−", ("passed", 0.7, True)),
        ("us-letter", "F", ("failed", 0, False)),
        ("taiwan-letter", "A+", ("passed", 4.3, True)),
        ("taiwan-letter", "D", ("failed", 1, False)),
        ("ects", "E", ("passed", 1, True)),
        ("australian", "D", ("passed", 6, True)),
        ("german", "4,0", ("passed", 4, True)),
        ("german", "4,3", ("failed", 4.3, False)),
        ("german", "absent", ("failed", 5, False)),
    ],
)
def test_letters_depend_on_the_scale(scale, grade, expected):
    assert reading(grade, scale=scale) == expected


@pytest.mark.parametrize(
    ("grade", "status", "expected"),
    [
        ("0", "缓考", ("no_result", None, False)),
        ("0", "正常考试|note:缓考", ("no_result", None, False)),
        ("80", "void:是", ("void", None, False)),
        ("80", "重修,作弊", ("failed", 0, False)),
        ("0", "免修", ("passed", None, True)),
        ("0", "withdrawn", ("withdrawn", None, False)),
        ("55", "condoned", ("failed", 55, True)),
        ("70", "repeat:A", ("passed", 70, False)),
        ("45", "passed", ("passed", 45, True)),
        ("0", "enrolled", ("pending", None, False)),
        ("45", "enrolled", ("failed", 45, False)),
        ("", "passed", ("passed", None, True)),
        ("", "enrolled", ("pending", None, False)),
        ("80", "note:moved from group D", ("passed", 80, True)),
    ],
)
def test_a_flag_overrides_the_mark(grade, status, expected):
    assert reading(grade, status) == expected


def test_f_is_0_among_grade_points_and_a_fail_without_a_mark_elsewhere():
    points = {"min": 0, "max": 4, "pass_mark": 1}
    assert reading("F", **points) == reading("0", "enrolled", **points) == ("failed", 0, False)
    assert reading("NP", **points) == reading("F") == ("failed", None, False)


def test_an_excluded_repeat_is_shown_but_counts_for_nothing():
    result = Grader(Grading(), Importing()).read("70", "repeat:E")
    assert (result.mark, result.averaged, result.earns_credit) == (70, False, False)


def test_min_max_and_pass_describe_a_scale_that_per_cent_words_do_not_fit():
    assert reading("5", min=0, max=10, pass_mark=5) == ("passed", 5, True)
    assert Grader(Grading(max=150, pass_mark=90), Importing()).read("优秀").fault


def test_the_operators_words_come_first():
    words = {"优秀": 90, "999": "no_result"}
    assert reading("优秀", words=words) == ("passed", 90, True)
    assert reading("999.0", words=words) == ("no_result", None, False)


@pytest.mark.parametrize("grading", [{"scale": "x"}, {"max": 10}, {"min": 5, "max": 1, "pass": 4}])
def test_an_impossible_scale_is_a_config_error(grading):
    with pytest.raises(ValidationError):
        Grading(**grading)


@pytest.mark.parametrize(
    ("words", "category"),
    [
        ("Core 专业必修 专业核心课 专业基础课 必修 必", "core"),
        ("公共基础课 通识必修 校訂必修 共同必修 通", "general"),
        ("专业选修 限选 選 专业拓展选修课", "elective"),
        ("任选 公选 自由選修", "free"),
        ("专业拓展课", None),
    ],
)
def test_categories_need_no_config(words, category):
    assert {category_of(word, Importing()) for word in words.split()} == {category}
