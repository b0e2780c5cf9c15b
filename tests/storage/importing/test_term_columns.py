"""Terms that a file gives only in part."""

import pytest

from storage.errors import Refusal
from storage.importing.options import Grading, Importing
from storage.importing.read import read_exports
from tests.storage.registrar import HEADER, attempts, export, read


def terms(tmp_path, lines, name=None, **importing):
    header, *body = lines.split(" | ")
    text = f"SID,Course,Grade,{header}" + "".join(f"\n1,C{n},80,{r}" for n, r in enumerate(body))
    found = attempts(read(export(tmp_path, text, name), **importing), "course_id term")
    return [term for _, term in found]


@pytest.mark.parametrize(
    ("lines", "name", "expected"),
    [
        ("Term | Eerste Semester", "cijfers 2022-2023.csv", ["2022-2023 Eerste Semester"]),
        ("Term | 1 | 2", "grades_2022-23 (2024-01-31).csv", ["2022-2023-1", "2022-2023-2"]),
        ("Term | Spring", "grades2022.csv", ["2022 Spring"]),
        ("Term | 2019-1", "grades2022.csv", ["2019-1"]),
        ("AcademicYear,Term | 2023,23/FA | 2023,24/SP", None, ["23/FA", "24/SP"]),
        ("Cohort,Semester | 2021,1 | 2021,4 | 2021,7", None, ["2021-1", "2022-2", "2024-1"]),
        ("Cohort,Semester | 2021-25,II | 2021-25,V", "2025.csv", ["2021-2", "2023-1"]),
        ("Cohort,Semester | Spring 2021,Sem 1 | Spring 2021,6", None, ["2020-2", "2023-1"]),
        ("Cohort,Year,Semester | 2021,1,2 | 2021,2,2", "2025.csv", ["2021-2", "2022-2"]),
        ("Cohort,Semester | 2021,1 | 2021,2", "2025.csv", ["2025-1", "2025-2"]),
    ],
)
def test_a_term_is_completed_from_what_the_file_shows(tmp_path, lines, name, expected):
    assert terms(tmp_path, lines, name) == expected


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        ("Term | Fall", "export 2024-06-30.csv"),
        ("Term | Fall", "MATH2010.csv"),
        ("Term | Fall", "cohort 2021.csv"),
        ("Term | Fall", "2021-2024.csv"),
        ("Semester | 1 | 7", "2024.csv"),
        ("Year,Semester | 1,1 | 2,1", "2024.csv"),
        ("Cohort,Semester | 2021,1 | 2021,2", None),
        ("Cohort,Trimester | 2021,1 | 2021,7", None),
    ],
)
def test_no_year_is_made_up(tmp_path, lines, name):
    with pytest.raises(Refusal, match="names no year"):
        terms(tmp_path, lines, name)


def test_an_unread_column_of_years_comes_before_the_files_name(tmp_path):
    lines = "Jaar,Term | 2021,1 | 2022,1"
    with pytest.raises(Refusal, match='"Jaar" = "year"'):
        terms(tmp_path, lines, "2024.csv")
    assert terms(tmp_path, lines, "2024.csv", columns={"Jaar": "year"}) == ["2021-1", "2022-1"]


def test_the_term_option_gives_a_season_its_year_whatever_the_name_says(tmp_path):
    file = export(tmp_path, f"{HEADER}\n1,Tweede Semester,A,70", "2030.csv")
    batch = read_exports([file], Grading(), Importing().model_copy(update={"term": "2022"}))
    assert attempts(batch, "term") == ["2022 Tweede Semester"]


async def test_one_line_for_a_season_keeps_three_years_apart(registrar, tmp_path):
    files = [
        export(tmp_path, f"{HEADER}\n1,Long Half,A,{year - 2000}", f"{year}.csv")
        for year in (2031, 2032, 2033)
    ]
    with pytest.raises(Refusal, match='"Long Half" = "SEASON"'):
        await registrar.sync(files[0])
    registrar.importing = Importing(terms={"Long Half": "1"})
    for file in files:
        await registrar.sync(file)
    assert await registrar.stored("grade") == [31, 32, 33]


async def test_a_word_mapped_anew_each_year_overwrites_nothing(registrar):
    for year in (2031, 2032):
        registrar.importing = Importing(terms={"Eerste Semester": f"{year}-1"})
        await registrar.sync(f"{HEADER}\n1,Eerste Semester,A,{year - 2000}")
    assert await registrar.stored("term grade") == [("2031-1", 31), ("2032-1", 32)]


@pytest.mark.parametrize(
    ("lines", "name", "importing"),
    [
        ("Term | Fall", "2022.csv", {"terms": {"Fall": "2021-1"}}),
        ("Credits | 3", "2022.csv", {"term": "2021-1"}),
        ("Credits | 3", "2021-2.csv", {"term": "2021-1"}),
    ],
)
def test_a_line_left_from_an_earlier_file_is_not_applied(tmp_path, lines, name, importing):
    with pytest.raises(Refusal, match="name contradicts"):
        terms(tmp_path, lines, name, **importing)
    assert terms(tmp_path, lines, "2021-2022.csv", **importing) == ["2021-1"]


def test_a_term_stored_under_a_bare_word_is_not_written_over(tmp_path):
    file, stored = export(tmp_path, f"{HEADER}\n1,Lent,A,70"), {"Lent": 1}
    importing = Importing(terms={"Lent": "Spring 2022"})
    with pytest.raises(Refusal, match="--term YEAR"):
        read_exports([file], Grading(), importing, stored_terms=stored)
    importing = importing.model_copy(update={"term": "2022-23"})
    batch = read_exports([file], Grading(), importing, stored_terms=stored)
    assert attempts(batch, "term") == ["Spring 2023"]


async def test_rows_set_aside_keep_the_year_of_their_files_name(registrar, tmp_path):
    file, aside = export(tmp_path, f"{HEADER}\n1,Fall,A,7O", "2022.csv"), tmp_path / "aside.csv"
    await registrar.sync(file, set_aside=aside)
    await registrar.sync(aside.read_text("utf-8-sig").replace("7O", "70"))
    assert await registrar.stored("term grade") == [("2022 Fall", 70)]


@pytest.mark.parametrize(
    ("dates", "importing", "expected"),
    [
        ("25/02/2024 | 01/03/2024", {}, ["2023-1", "2023-2"]),
        ("2/25/2024 | 01/03/2024 9:30 AM", {}, ["2023-1", "2023-1"]),
        ("01/03/2024", {"date_order": "day_first"}, ["2023-2"]),
    ],
)
def test_a_column_of_dates_shows_its_order(tmp_path, dates, importing, expected):
    assert terms(tmp_path, f"Exam date | {dates}", term_months=[9, 3], **importing) == expected


@pytest.mark.parametrize("dates", ["01/03/2024", "25/02/2024 | 02/25/2024"])
def test_dates_of_no_one_order_are_refused(tmp_path, dates):
    with pytest.raises(Refusal, match="date_order"):
        terms(tmp_path, f"Exam date | {dates}", term_months=[9, 3])
