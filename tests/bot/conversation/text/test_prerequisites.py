import re

import pytest

from benchmarks.support.requirement_sketches import reader
from bot.conversation.text.formatting import Terms
from bot.conversation.text.prerequisites import described, obstacles
from bot.conversation.text.translation import speaking
from bot.sync.findings.prerequisites import prerequisite_findings
from engine.prerequisites import Progress, check

READER = reader()


class Codes(Terms):
    def __init__(self):
        pass

    def title(self, course_id):
        return course_id


def said(*columns):
    return obstacles(Codes(), "X", check(READER.read(*columns), Progress({"MA101": 1.0})))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("MA101", ""),
        ("MA101 and (CS101 or CS102)", "X first needs CS101 or CS102."),
        ("two of MA101, CS101, CS102", "X first needs CS101 or CS102."),
        ("MA101 with a C or better", "X first needs MA101 with C or better."),
        ("60 credits and two CS1XX", "X first needs 60 credits in all and 2 CS1XX courses."),
        ("Coreq: CS101", "X needs CS101, in the same term or earlier."),
        ("Antireq: MA101, CS101", "X is closed to students who take or have passed MA101."),
        (
            "CS101 or instructor consent",
            "X first needs CS101 or “instructor consent”. For X, my records cannot tell me about "
            "“instructor consent”. The department can tell you.",
        ),
        (
            "CS101, or as arranged.",
            "I am not sure how to read this condition of X, so I have not checked it: "
            "“CS101, or as arranged”. The department can tell you.",
        ),
    ],
)
def test_only_what_is_left_is_named(text, expected):
    assert said(text) == expected


WHOLE = ("MA102 and (CS101 or CS102); PH102 recommended", "PH101", "MA101, MA201")


def test_a_course_is_described_by_kind():
    assert described(Codes(), READER.read(*WHOLE)) == [
        "Prerequisites: MA102 and [CS101 or CS102]",
        "In the same term or earlier: PH101",
        "Closed to those who have taken: MA101 or MA201",
        "Recommended first: PH102",
    ]


@pytest.mark.parametrize("language", ["zh-Hans", "zh-Hant"])
def test_chinese_has_no_english_word(language):
    with speaking(language):
        text = said(*WHOLE) + "".join(described(Codes(), READER.read(*WHOLE)))
    assert "CS101或CS102" in text
    assert not re.search("[a-z]", text)


def test_a_sync_lists_all_that_was_not_read_whole_and_nothing_else():
    texts = [
        "MA101 or instructor consent",
        "MA101 or as arranged",
        "MA101 or as arranged",
        "MA101 and CS101 or CS102",
        "GEO 200",
        "MA101 with 70% or better",
    ]
    lines = prerequisite_findings({f"C{n}": READER.read(text) for n, text in enumerate(texts)})
    assert [line.strip() for line in lines if line.startswith(" ")] == [
        'C1, C2: "MA101 or as arranged", from "as arranged"',
        'C3: "MA101 and CS101 or CS102"',
        'C4: "GEO 200"',
        "C5: 70%",
    ]
