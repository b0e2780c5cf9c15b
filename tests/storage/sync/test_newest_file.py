import pytest

from storage.accounts import privacy
from storage.importing.options import Importing
from storage.records import traits
from storage.sync.undo import undo_latest
from tests.storage.registrar import HEADER, Registrar, export


@pytest.fixture
def registrar(store, tmp_path):
    return Registrar(store, tmp_path)


def roster(students, more="", cells=""):
    rows = (f"{student},2025-1,A{cells}" for student in students)
    return "\n".join([f"student_id,term,course_id{more}", *rows])


def offerings(courses, term="2025-1"):
    return "\n".join(["term,course_id", *(f"{term},{course}" for course in courses)])


async def enrolled(registrar):
    return "".join(await registrar.stored("student_id"))


@pytest.mark.parametrize(
    ("listed", "left", "said"),
    [
        ("abcx", "abcx", "whole class list of A 2025-1"),
        ("ax", "abcdex", "additions to A 2025-1"),
        ("x", "abcdex", "additions to A 2025-1"),
    ],
)
async def test_a_roster_with_most_of_a_class_is_its_list(registrar, listed, left, said):
    await registrar.sync(roster("abcde"))
    assert said in "".join((await registrar.sync(roster(listed))).lines())
    assert await enrolled(registrar) == left
    await undo_latest(registrar.store)
    assert await enrolled(registrar) == "abcde"


@pytest.mark.parametrize("column", [",section", ",teacher_id"])
async def test_one_sections_list_leaves_the_other_alone(registrar, column):
    await registrar.sync(roster("abcdef", column, ",1"), roster("xy", column, ",2"))
    await registrar.sync(roster("abcde"))
    assert await enrolled(registrar) == "abcdexy"


async def test_students_who_change_section_drop_nobody(registrar):
    await registrar.sync(roster("abc", ",section", ",1"))
    await registrar.sync(roster("ab", ",section", ",2"))
    assert await enrolled(registrar) == "abc"


async def test_results_for_most_of_a_class_are_no_roster(registrar):
    await registrar.sync(roster("abcde"))
    await registrar.sync(roster("abcd", ",grade", ",70"))
    assert await enrolled(registrar) == "abcde"


async def test_a_roster_drops_no_result_and_nothing_from_a_closed_term(registrar):
    marked = [f"s{n:02}" for n in range(30)]
    await registrar.sync(roster(marked, ",grade", ",70"), roster("x"))
    assert not (await registrar.sync(roster(marked[1:]))).changed


@pytest.mark.parametrize(("current", "left"), [("2025-1", "abcd"), ("2025-2", "abcde")])
async def test_a_roster_drops_nobody_from_a_term_that_the_operator_closed(registrar, current, left):
    await registrar.sync(roster("abcde"))
    await registrar.sync(roster("abcd"), current_term=current)
    assert await enrolled(registrar) == left


async def test_complete_offerings_hand_over_a_class_and_drop_none_of_its_students(registrar):
    offered = "term,course_id,teacher_id\n2025-1,A,"
    await registrar.sync(roster("abc", ",teacher_id", ",T"), offered + "T")
    await registrar.sync(offered + "U", f"{HEADER}\nz,2024-1,B,70", full=True)
    assert await registrar.stored("student_id teacher_id") == [(id_, "") for id_ in "abcz"]


@pytest.mark.parametrize("column", ["name", "advisor_id"])
async def test_a_term_beside_a_students_details_gets_none_of_them_stored(registrar, column):
    await registrar.sync(f"student_id,term,{column},Faith\na,2025-1,Ann,Quaker")
    stored = await registrar.load()
    assert "Faith" not in [*stored.students, *stored.activity]


async def test_the_later_of_two_rosters_in_one_sync_is_the_list(registrar, tmp_path):
    old, new = export(tmp_path, roster("abcde")), export(tmp_path, roster("abcd"))
    await registrar.sync(old)
    await registrar.sync(old, new, arrivals={old: 1, new: 2})
    assert await enrolled(registrar) == "abcd"


async def test_most_of_a_terms_offerings_are_its_list_and_a_few_add(registrar):
    await registrar.sync(offerings("ABCD"), offerings("D", "2025-2"))
    assert "additions" in "".join((await registrar.sync(offerings("AE"))).lines())
    assert "no longer offered: 1" in "".join((await registrar.sync(offerings("ABCE"))).lines())
    left = await registrar.stored("term course_id", "offerings")
    assert left == [*(("2025-1", course) for course in "ABCE"), ("2025-2", "D")]


async def test_a_blank_ends_reach_only_in_a_file_that_fills_the_column(registrar):
    await registrar.sync("student_id,advisor_id\na,V\nb,V\nc,V", roster("ab", ",teacher_id", ",T"))
    await registrar.sync("student_id,advisor_id\nc,", roster("ab", ",teacher_id", ","))
    assert await registrar.stored("teacher_id") == ["T", "T"]
    taught = f"{HEADER},teacher_id\na,2025-1,A,70,T\nb,2025-1,A,70,"
    await registrar.sync("student_id,advisor_id\na,V\nb,", "student_id,name\nc,Cy", taught)
    assert await registrar.stored("advisor_id", "students") == ["", "V", "V"]
    assert await registrar.stored("teacher_id") == ["", "T"]


@pytest.mark.parametrize("through", ["roster", "offerings"])
async def test_a_teacher_replaced_in_one_file_is_not_kept_by_the_other(registrar, through):
    def files(teacher):
        header = "term,course_id,section,teacher_id"
        return {
            "roster": roster("ab", ",section,teacher_id", f",1,{teacher}"),
            "offerings": f"{header}\n2025-1,A,1,{teacher}\n2025-1,A,2,T",
        }

    await registrar.sync(*files("T").values())
    await registrar.sync(files("U")[through])
    offered = dict(await registrar.stored("section teacher_id", "offerings"))
    assert {offered["1"], *await registrar.stored("teacher_id")} == {"U", ""}
    assert offered["2"] == "T"


@pytest.mark.parametrize(
    ("newer", "left"),
    [
        ("T,teacher,A\nU,teacher,X", "TA UX"),
        ("U,teacher,X", "TA UB UX WC"),
        ("U,teacher,\nZ,teacher,X", "TA U WC ZX"),
        ("T,teacher,\nU,teacher,", "T TA U UB WC"),
    ],
)
async def test_a_coordinators_course_follows_the_newest_staff_file(registrar, newer, left):
    header = "staff_id,role,course_id\n"
    await registrar.sync(f"{header}T,teacher,A\nU,teacher,B\nW,teacher,C")
    await registrar.sync(header + newer)
    assert " ".join(map("".join, await registrar.stored("staff_id course_id", "staff"))) == left


async def test_a_column_that_is_no_longer_named_is_told_and_can_be_erased(registrar, store):
    registrar.importing = Importing(keep_columns=["faith", "gender"])
    for faith in ("Quaker", "Shaker"):
        await registrar.sync(f"student_id,faith,gender\na,{faith},f")
    fewer = Importing(keep_columns=["gender"])
    assert "students: faith." in (await traits.reminder(store, fewer))[0]
    await traits.erase(store, await traits.unnamed(store, fewer))
    await privacy.empty_log(store)
    await undo_latest(store)
    assert await traits.unnamed(store, Importing()) == ["gender"]
    assert not store.file or b"aker" not in store.file.read_bytes()


async def test_an_activity_file_keeps_no_sensitive_column_unnamed(registrar):
    file = "student_id,term,visits,Medical condition\na,2025-1,3,asthma"
    await registrar.sync(file)
    assert list((await registrar.load()).activity) == ["student_id", "term", "visits"]
    registrar.importing = Importing(keep_columns=["medical condition"])
    assert (await registrar.sync(file)).changed
    await traits.erase(registrar.store, await traits.unnamed(registrar.store, Importing()))
    assert list((await registrar.load()).activity) == ["student_id", "term", "visits"]


async def test_a_subject_that_an_offerings_file_lacks_altogether_stays(registrar):
    await registrar.sync(offerings(["CS1", "CS2", "CS3", "CS4", "CS5", "CS6", "MA1", "MA2", "MA3"]))
    report = await registrar.sync(offerings(["CS1", "CS2", "CS3", "CS4", "CS5"]))
    assert "no course at all of MA" in "".join(report.lines())
    offered = sorted((await registrar.load()).offerings.course_id)
    assert offered == ["CS1", "CS2", "CS3", "CS4", "CS5", "MA1", "MA2", "MA3"]


async def test_one_years_timetables_drop_no_classmate_from_another_year(registrar):
    year = [f"y{n},2025-1,{course}" for n in range(20) for course in "ABC"]
    retaking = [f"r{n},2025-1,{course}" for n in range(12) for course in "AX"]
    others = [f"o{n},2025-1,X" for n in range(20)]
    await registrar.sync("\n".join(["student_id,term,course_id", *year, *retaking, *others]))
    report = await registrar.sync("\n".join(["student_id,term,course_id", *year]))
    assert "some students only" in "".join(report.lines()) and not report.changed


async def test_an_activity_file_keeps_no_words_or_flags_unnamed(registrar):
    rows = (f"s{n},2025-1,{n},{n % 2},extra time" for n in range(12))
    await registrar.sync("\n".join(["student_id,term,visits,on_register,arrangement", *rows]))
    assert list((await registrar.load()).activity) == ["student_id", "term", "visits"]
