from math import inf

import pytest

from engine.degree.cells import read_cohorts, read_needs
from engine.degree.feasibility import dead_ends, unmeetable
from engine.degree.pools import Pools
from engine.degree.reading import Row, read_programme
from engine.degree.rules import Catalogue

TITLES = {code: code for code in ("CS-101", "CS-301", "CS-399", "CS-3000", "CSE301", "MA 101")}
TITLES["HI1"] = "War, Peace"
POOLS = Pools(TITLES, {"OLD300": "CS-301"}, {"P": {"CS-301": "elective"}})


def read(*rules):
    rows = [Row("P", *rule.split("|"), origin=f"row {n}") for n, rule in enumerate(rules, 2)]
    return read_programme(rows, POOLS, lambda text: float(text) if text.isdigit() else None, 60)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("All", ("all", None)),
        ("all parts", ("parts", None)),
        ("12,5 credits", ("credits", 12.5)),
        ("至少１２学分", ("credits", 12)),
        ("任選 2 門", ("courses", 2)),
        ("最多4學分", ("most_credits", 4)),
        ("at most 1 course", ("most_courses", 1)),
        ("average 2.0", ("average", 2)),
        ("人工审核", ("by_hand", None)),
        ("1.5 courses", None),
        ("12", None),
        ("12 credits of labs", None),
    ],
)
def test_needs(text, meant):
    assert read_needs(text) == meant


def test_cohorts():
    assert read_cohorts("2020–2023; 2025级; 2027-") == [(2020, 2023), (2025, 2025), (2027, inf)]
    assert read_cohorts("2024-2020") is read_cohorts("lately") is None


@pytest.mark.parametrize(
    ("cell", "courses"),
    [
        ("cs101；MA101", "CS-101|MA 101"),
        ("CS-300-CS-499; not CS399", "CS-301"),
        ("CS300-499", "CS-301|CS-399"),
        ("CS3*", "CS-3000|CS-301|CS-399"),
        ("OLD300", "CS-301"),
        ("OLD*", "CS-301"),
        ("category:elective", "CS-301"),
        ("War, Peace; CS101, CS301", "HI1|CS-101|CS-301"),
    ],
)
def test_courses(cell, courses):
    pool = POOLS.read(cell, "P")
    assert (pool.courses, pool.all_but, pool.faults) == (tuple(courses.split("|")), False, [])


def test_a_prefix_that_reaches_into_another_subject_is_pointed_out():
    assert "takes CSE courses too" in POOLS.read("CS*", "P").doubts[0]


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (["A|all|CS101", "B|all|CS-302"], 'row 3: P, "B": no course is called "CS-302"'),
        (["A|most of them|CS101"], 'needs "most of them" is none of'),
        (["A|2 parts", "B|all|CS101|A"], 'row 2: P, "A": it can never be met'),
        (["A|1 part||B", "B|1 part||A"], "circle"),
        (["A|all|CS101|Nowhere"], 'part_of names "Nowhere"'),
        (["A|all|CS101||Nowhere"], 'shares names "Nowhere"'),
        (["A|at most 2 credits|CS101"], "a cap needs part_of"),
        (["A|all|CS101|||good"], '"good" is no grade'),
        (["A|3 credits"], "needs courses"),
        (["A|1 course|XY*"], "leaves no course"),
        (["A|all|CS101", "A|1 course|CS301"], "row 2 says otherwise"),
    ],
)
def test_a_faulty_rule_is_named_with_its_row(rules, said):
    reading = read(*rules)
    assert said in "\n".join(map(str, reading.faults))
    assert not reading.editions


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (["A|7 credits|CS300-CS499"], "its courses come to 6"),
        (["A|all|CS301", "Z|all|HI1", "B|2 courses|CS300-CS499"], 'together with "A":'),
        (["A|6 credits|CS300-CS499", "Cap|at most 1 course|CS*|A"], 'row 3: P, "Cap"'),
    ],
)
def test_so_is_one_that_can_never_be_met(rules, said):
    (fault,) = unmeetable(read(*rules).editions[0], Catalogue(dict.fromkeys(TITLES, 3)))
    assert said in str(fault)


def test_a_choice_that_nobody_can_take_is_pointed_out():
    (edition,) = read("A|all|HI1", "B|1 part", "C|all|HI1|B", "D|all|CS101|B").editions
    catalogue = Catalogue(dict.fromkeys(TITLES, 3))
    assert not unmeetable(edition, catalogue)
    assert [remark.row.requirement for remark in dead_ends(edition, catalogue)] == ["C"]


def test_rules_too_tangled_to_search_are_refused_at_once():
    rules = [f"G{n}|1 part|||*" for n in range(20)]
    rules += [f"G{n}{side}|1 course|HI1|G{n}" for n in range(20) for side in "ab"]
    (fault,) = unmeetable(read(*rules).editions[0], Catalogue(dict.fromkeys(TITLES, 3)))
    assert "HI1 can count in over 4,096 ways" in fault.text


def test_each_cohort_has_its_own_rows_and_a_cap_goes_with_its_pool():
    old, new = read(
        "A|all|CS101", "A|all|HI1", "B|1 course|CS3*||||2024-", "C|at most 1 course|CS399|B"
    ).editions
    assert (old.last, [rule.courses for rule in old.degree.rules]) == (2023, [("CS-101", "HI1")])
    assert (new.first, list(new.degree.named)) == (2024, ["A", "B", "C"])
