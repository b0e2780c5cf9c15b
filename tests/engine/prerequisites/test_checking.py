from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from benchmarks.support.requirement_sketches import reader
from engine.prerequisites import Progress, Requirement, check

READER = reader()
STUDENT = Progress(
    passed={"MA101": 4.0, "MA102": 1.0, "MA201": None},
    under_way={"CS101"},
    planned={"PH101"},
    credits=9,
    credits_under_way=3,
)
VERDICTS = {
    "works": [
        "MA101 with a B or better",
        "MA101 or instructor consent",
        "Coreq: PH101",
        "MA101; CS102 recommended",
        "MA101. Antireq: CS102",
        "two of MA101, MA102, CS101",
        "9 credits",
        "6 credits from MA1XX",
        "MA101 and MA102 or CS102",
        "MA101 (students admitted from 2019)",
    ],
    "if_passed": [
        "CS101 with a C or better",
        "CS101 or instructor consent",
        "two of MA101, CS101, CS102",
        "12 credits",
        "Coreq: CS101",
    ],
    "unchecked": [
        "MA101 and senior standing",
        "CS102 or instructor consent",
        "MA201 with a C or better",
        "MA101 with 70% or better",
        "CS101 with 70% or better",
        "MA101 and GEO 200",
        "CS102 and CS201 or MA101",
        "MA102 and MA101 with a C or better",
        "CS102 (students admitted from 2019)",
        "MA101, or as arranged",
        "CS102, or as arranged",
    ],
    "blocked": [
        "MA102 with a C or better",
        "CS102 and instructor consent",
        "CS102 and GEO 200",
        "PH101",
        "PH1XX",
        "13 credits",
        "6 credits from CS1XX",
        "Antireq: MA101",
        "Antireq: CS101",
        "Antireq: PH101",
        "MA101 and CS102 or CS201",
    ],
}


def checked(*columns):
    return check(READER.read(*columns), STUDENT)


@pytest.mark.parametrize(
    ("text", "verdict"), [(text, verdict) for verdict, texts in VERDICTS.items() for text in texts]
)
def test_the_verdict_is_what_the_records_show_and_it_survives_publishing(text, verdict):
    adapter, need = TypeAdapter(Requirement), READER.read(text)
    assert adapter.validate_json(adapter.dump_json(need)) == need
    assert check(need, STUDENT).verdict == verdict


def test_a_check_names_each_thing_in_the_way():
    found = checked("CS101, CS102, senior standing", "PH102", "MA102, CS201")
    assert (found.rests_on, found.missing, found.alongside) == (("CS101",), ("CS102",), ("PH102",))
    assert (found.excluded_by, found.unchecked) == (("MA102",), ("senior standing",))


def test_one_unread_column_leaves_the_others_unchecked():
    found = checked("CS102", "", "as arranged")
    assert (found.verdict, found.unchecked, found.missing) == ("unchecked", ("as arranged",), ())


def test_a_course_that_only_consent_would_open_is_not_one_to_suggest():
    assert checked("CS102 or instructor consent").missing == ("CS102",)
    assert not checked("CS102 or instructor consent").is_open
    assert checked("MA101 and senior standing").is_open


CODES = ["MA101", "MA102", "CS101", "CS102"]
EXPRESSIONS = st.recursive(
    st.sampled_from(CODES),
    lambda inner: st.builds(
        str.format, st.sampled_from(["({} and {})", "({} or {})"]), inner, inner
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(EXPRESSIONS)
def test_it_agrees_with_boolean_logic_and_what_is_missing_would_do(text):
    need = READER.read(text)
    for passed in (each for size in range(4) for each in combinations(CODES, size)):
        found = check(need, Progress(dict.fromkeys(passed)))
        is_met = eval(text, {code: code in passed for code in CODES})
        assert found.verdict == ("works" if is_met else "blocked")
        assert check(need, Progress(dict.fromkeys(passed + found.missing))).verdict == "works"
