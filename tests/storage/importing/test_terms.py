import pytest

from storage.errors import Refusal
from storage.importing.options import Importing
from storage.importing.values.terms import Calendar, Term, find_term


def terms_of(labels, **options):
    return Calendar(labels, Importing(**options)).terms(labels[-1])


@pytest.mark.parametrize(
    "in_order",
    [
        "Spring 2024|Summer 2024|Fall 2024|Winter 2025|Spring 2025",
        "2025SP|2025SU|2025FA|2026SP",
        "FA1993|IT1994|SP1994|S11994|S21994|FA1994",
        "FA98|SP99|FA99|SP00|Fall '00",
        "24/FA|25/SP|25/FA",
        "2023F|2024W|2024S|2024F",
        "2023W|2024S|2024W",
        "SoSe 2023|WiSe 2023/24|SoSe 24|WS 24/25|Sommersemester 2025",
        "2023-24 Fall|2023-24 Spring|2023-24 Summer|2024-25 Fall",
        "2023-2024-1|2023-2024-2|2023-2024-3|2024-2025-1",
        "2019-2020-1-1|2019-2020-1-2|2019-2020-2-1",
        "2019-2020学年 秋季学期|2019-2020学年 春季学期|2024-2025学年 第一学期|2024-2025学年第2学期",
        "2023年春|2023秋|2024春季学期",
        "2013.1|2013.2|2014|2014.1",
        "2024 S1|Semester 2, 2024|2025/1|2025 Term 2|1st Semester 2026",
        "2021/22|2022-2023|2023-24",
        "2000-01|2000-02|2001-01|2001-02|2001-10",
        "99-2|100-1|114-1|114-2|114H|115上",
        "991|992|1001|1121|1122|112h|1131",
        "11220|11310|11320",
        "19881|19883|19886|20001",
        "202380|202410|202420",
        "2008|2098|2102|2248",
        "1188|1192|1248",
    ],
)
def test_terms_sort_in_time_order(in_order):
    labels = in_order.split("|")
    found = [term.label for term in Calendar(sorted(labels), Importing()).terms()]
    assert [label for label in found if label in labels] == labels


@pytest.mark.parametrize(
    "term",
    [
        Term("Spring 2025", 2024, "spring", False),
        Term("S12004", 2003, "summer1", True),
        Term("IT1994", 1993, "interim", True),
        Term("SoSe 2024", 2023, "sose", False),
        Term("114H", 2025, "summer", True),
        Term("1121", 2023, "1", False),
        Term("202410", 2024, "10", False),
        Term("2248", 2024, "8", False),
    ],
)
def test_a_term_knows_its_academic_year_and_season(term):
    assert term in terms_of([term.label])


@pytest.mark.parametrize("text", ["soon", "1", "Fall", "2026-01-01", "Jan-26", "2023-2025-1"])
def test_dates_and_halves_of_terms_are_unreadable(text):
    assert Calendar([text], Importing()).place(text) is None


@pytest.mark.parametrize(
    ("seen", "coming"),
    [
        ("2025-2|2026-1", "2026-2|2027-1|2027-2|2028-1|2028-2"),
        ("2026-1", "2026-2|2027-1"),
        ("Fall 2025", "Spring 2026|Fall 2026"),
        ("SoSe 2023|WiSe 2023/24", "SoSe 2024|WiSe 2024/25"),
        ("991|992", "1001|1002"),
        ("2023-2024-2|2024-2025-1", "2024-2025-2|2025-2026-1"),
    ],
)
def test_coming_terms_are_spelt_like_those_seen(seen, coming):
    expected = f"{seen}|{coming}".split("|")
    assert [term.label for term in terms_of(seen.split("|"))][: len(expected)] == expected


def test_southern_years_run_from_summer_to_spring():
    labels = ["Summer 2024", "Autumn 2024", "Spring 2024", "Autumn 2025"]
    found = [term.label for term in terms_of(labels, southern_seasons=True)]
    assert found[:4] == labels


def test_the_operator_can_name_terms():
    own = {"Michaelmas 24": "2024-1", "Lent 25": "2024-2"}
    found = terms_of(["Lent 25", "Michaelmas 24"], terms=own)
    assert [term.label for term in found[:2]] == ["Michaelmas 24", "Lent 25"]


def test_a_typed_term_is_found_in_any_spelling():
    terms = terms_of(["FA2024", "SP2025"])
    assert find_term("fall 2025", terms).label == "FA2025"
    assert find_term("never", terms) is None


def test_two_ways_of_counting_one_years_terms_are_refused():
    with pytest.raises(Refusal, match="counted in different ways"):
        Calendar(["2024-1", "Fall 2024"], Importing()).check_one_system()
