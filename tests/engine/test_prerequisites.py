from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.prerequisites import CourseNames, Requirement, parse

KNOWN = CourseNames(["MATH101", "CS101", "CS102", "Logic and Sets"], {"OLD7": "CS101"})
MATHS_AND_ONE = Requirement(("MATH101", Requirement(("CS101", "CS102"), either=True)))


@pytest.mark.parametrize(
    "text",
    [
        "MATH101 and (CS101 or CS102)",
        "math101 AND (cs101 Or cs102).",
        "MATH 101 & [CS-101 | CS 102]",
        "MATH101&&(CS101||CS102)",
        "MATH101; CS101 or CS102",
        "MATH101, CS101 or CS102",
        "MATH101\nCS101 or CS102",
        "MATH101 + CS101/CS102",
        "MATH101 and (CS 101 or 102)",
        "MATH101 and one of CS101, CS102",
        "MATH101 and (OLD7 or CS102",
        "MATH101且（CS101或CS102）",
        "MATH101 with a grade of C or better, and (CS101 or CS102 or consent of the instructor)",
    ],
)
def test_common_spellings_mean_the_same(text):
    assert parse(text, KNOWN) == MATHS_AND_ONE


@pytest.mark.parametrize("text", ["", "none", "N/A", "-", "无", "junior standing", "60 credits"])
def test_what_names_no_course_asks_for_nothing(text):
    assert parse(text, KNOWN).missing(set()) == ()


def test_a_list_that_ends_in_or_offers_alternatives():
    assert parse("MATH101, CS101, or CS102", KNOWN).missing({"CS102"}) == ()


def test_and_binds_tighter_than_or():
    assert parse("A1 and B1 or C1").missing({"C1"}) == ()
    assert parse("A1 and B1 or C1").missing({"A1"}) == ("B1",)


def test_a_title_may_hold_and():
    assert parse("logic and sets and CS101", KNOWN).courses == ("Logic and Sets", "CS101")


def test_a_code_that_no_file_lists_is_still_required():
    assert parse("PHYS 200 and BIO9", KNOWN).missing({"CS101"}) == ("PHYS 200", "BIO9")


def test_codes_that_differ_only_in_case_stay_apart():
    assert parse("ab1 or AB1", CourseNames(["ab1", "AB1"])).courses == ("ab1", "AB1")


def test_any_depth_of_brackets_is_read():
    assert parse("(" * 3000 + "CS101" + ")" * 3000, KNOWN).courses == ("CS101",)


CODES = ["A1", "B1", "C1", "D1"]
EXPRESSIONS = st.recursive(
    st.sampled_from(CODES),
    lambda inner: st.builds(
        str.format, st.sampled_from(["{} and {}", "{} or {}", "({} or {})"]), inner, inner
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(EXPRESSIONS)
def test_it_agrees_with_boolean_logic_and_what_is_missing_would_do(text):
    need = parse(text)
    for passed in (set(each) for size in range(4) for each in combinations(CODES, size)):
        missing = need.missing(passed)
        assert (not missing) == eval(text, {code: code in passed for code in CODES})
        assert not need.missing(passed | set(missing))
