"""A file as people save it gives the same rows as a clean one, or a message with the cause."""

import csv
import gzip
import io
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlwt

from storage.errors import Refusal
from storage.importing.writing import write_csv
from tests.storage.registrar import HEADER, attempts, export, read, rows

TABLE = [HEADER.split(","), ["007", "2025-1", "NA", "80"], ["12", "2025-2", "b", "18.5"]]
CLEAN = "".join(",".join(row) + "\n" for row in TABLE)
EXPECTED = [tuple(row) for row in TABLE[1:]]
TYPED = [TABLE[0], ["007", "2025-1", "NA", 80], [12, "2025-2", "b", 18.5]]

SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "Excel's sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "title": "Grades of the Faculty, all terms\nPrinted: 2026-01-05\n\n" + CLEAN,
    "empty rows and columns": ",,,,,\n" + "".join(f",{line},\n\n" for line in CLEAN.split()),
    "header on every page": CLEAN.replace("12,", f"Page 1 of 2\n{HEADER}\n12,"),
    "footer": CLEAN + "Total,,,98.5\n(2 rows)\n",
    "header's case": CLEAN.replace(HEADER, " Student ID ,TERM,Course-Id,Grade*"),
    "spaces": CLEAN.replace(",", " , ").replace("80", "80\xa0"),
    "guarded ids": CLEAN.replace("007", "'007").replace("12,", '="12",'),
    "an id as a float": CLEAN.replace("12,", "12.0,"),
    "full-width ids and dashes": CLEAN.replace("007", "００７").replace("-", "–"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_text_as_people_save_it_reads_alike(tmp_path, content):
    assert attempts(read(export(tmp_path, content.encode()))) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "张三"),
        ("utf-8", "José"),
        ("utf-16", "张三"),
        ("utf-16-le", "José"),
        ("gbk", "欧阳娜"),
        ("big5", "陳怡君"),
        ("gbk", "王堃"),
        ("cp950", "游恒碁"),
        ("cp1252", "Müller"),
    ],
)
def test_short_files_in_any_usual_encoding_keep_their_names(tmp_path, encoding, name):
    file = export(tmp_path, f"student_id,name\n1,{name}\n", encoding=encoding)
    assert rows(read(file).tables["students"], "name") == [name]


def test_the_encoding_setting_overrides_detection(tmp_path):
    file = export(tmp_path, "student_id,name\n1,Иван\n", encoding="cp1251")
    assert rows(read(file, encoding="cp1251").tables["students"], "name") == ["Иван"]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    book.save(path)
    return path


def test_workbooks_read_alike_whatever_their_suffix(tmp_path):
    old = xlwt.Workbook()
    sheet = old.add_sheet("Sheet")
    for r, row in enumerate(TYPED):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell)
    old.save(tmp_path / "a.xls")
    pd.DataFrame(TYPED).to_excel(tmp_path / "a.ods", engine="odf", header=False, index=False)
    assert b"opendocument" in zipfile.ZipFile(tmp_path / "a.ods").read("mimetype")
    html = "".join("<tr><td>" + "<td>".join(row) for row in TABLE)
    for file in (
        tmp_path / "a.xls",
        tmp_path / "a.ods",
        workbook(tmp_path / "a.xlsx", Cover=[["Grades"], ["for the dean"]], Data=TYPED),
        workbook(tmp_path / "really-xlsx.xls", Data=TYPED),
        export(tmp_path, CLEAN.replace(",", "\t"), "really-text.xls", "utf-16"),
        export(tmp_path, f"<html><h1>Grades</h1><table>{html}</table>", "really-html.xls"),
    ):
        assert attempts(read(file)) == EXPECTED, file.name


def test_sheets_may_be_named_for_their_terms(tmp_path):
    table = [["student_id", "course_id", "grade"], ["1", "A", 80]]
    file = workbook(tmp_path / "a.xlsx", **{"Fall 2024": table, "Spring 2025": table})
    assert attempts(read(file), "term") == ["Fall 2024", "Spring 2025"]


def test_merged_cells_hold_for_all_their_rows(tmp_path):
    file = workbook(
        tmp_path / "a.xlsx", S=[TABLE[0], ["1", "2025-1", "A", 80], ["1", None, "B", 7]]
    )
    book = openpyxl.load_workbook(file)
    book.active.merge_cells("B2:B3")
    book.save(file)
    page = export(tmp_path, """
        <table><tr><th colspan=4>All grades<tr><th>student_id<th>term<th>course_id<th>grade
        <tr><td>1<td rowspan=2>2025-1<td><a href=x>A</a><td>80<tr><td>1<td>B<td>7&nbsp;</table>
        """)  # fmt: skip
    for merged in (file, page):
        assert attempts(read(merged)) == [("1", "2025-1", "A", "80"), ("1", "2025-1", "B", "7")]


def test_html_pulls_in_no_other_file(tmp_path):
    other = export(tmp_path, "private", "other.txt")
    page = f"""<!DOCTYPE x [<!ENTITY e SYSTEM "{other.as_uri()}">]>
        <table><tr><td>student_id<td>name<tr><td>1<td>&e;</table>"""
    assert rows(read(export(tmp_path, page)).tables["students"], "name") == ["&e;"]


def test_a_folder_gives_its_exports_and_not_lock_files(tmp_path):
    export(tmp_path, CLEAN, "GRADES.CSV")
    for name in ("~$grades.xlsx", ".hidden.csv", "grades.csv.part", "README.txt", "manifest.xml"):
        export(tmp_path, "no table", name)
    assert attempts(read(tmp_path)) == EXPECTED


def test_paragraphs_in_a_cell_are_no_stray_quotation_mark(tmp_path):
    header, first, *rest = CLEAN.splitlines()
    prose = '"Cells, genes, and more.\n\nThen seas, rivers, lakes, and ponds."'
    content = "\n".join([f"{header},summary", f"{first},{prose}", *(f"{row}," for row in rest)])
    assert attempts(read(export(tmp_path, content))) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"PK\x03\x04 cut short", "cannot be opened as a workbook"),
        (bytes(range(256)) * 4, "neither a workbook nor"),
        (CLEAN + '3,2025-1,"A,70\n', "row 4: a quotation mark"),
        (CLEAN + '3,2025-1,"A,70\n4,2025-1,B",60\n', "row 4: a quotation mark"),
        ((CLEAN + '3,2025-1,"A,70\n4,2025-1,B",60\n').replace(",", ", "), "row 4: a quotation"),
        (CLEAN + "3,2025-1,A,18,5\n", "row 4 .*more cells than headers"),
        (CLEAN + "3,2025-1,A,70\n" * 200 + "4,2025-1,A,1,5\n", "row 204 .*more cells"),
    ],
    ids=[
        "empty",
        "cut zip",
        "binary",
        "open quote",
        "stray quotes",
        "spaced",
        "comma",
        "late comma",
    ],
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(Refusal, match=message):
        read(export(tmp_path, content))


def test_a_number_too_long_for_a_spreadsheet_is_a_ruined_id(tmp_path):
    file = workbook(tmp_path / "a.xlsx", S=[TABLE[0], [2023010203040506070, "2025-1", "A", 80]])
    with pytest.raises(Refusal, match="rounded"):
        read(file)


def test_input_past_a_limit_is_refused_with_the_setting_that_raises_it(tmp_path):
    with pytest.raises(Refusal, match="max_rows"):
        read(export(tmp_path, CLEAN), max_rows=1)
    with pytest.raises(Refusal, match="max_file_mb"):
        read(export(tmp_path, b"x" * 1_000_001), max_file_mb=1)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", " " * 1_000_001)
    with pytest.raises(Refusal, match="max_unpacked_mb"):
        read(tmp_path / "a.xlsx", max_unpacked_mb=1)


def test_written_text_is_no_formula_and_numbers_stay_numbers():
    file = io.StringIO()
    write_csv(file, ["=h"], [["=1+1", "@x", " -x", "a\r=b", "-1.5", -2, None, float("nan")]])
    assert list(csv.reader(io.StringIO(file.getvalue()))) == [
        ["'=h"],
        ["'=1+1", "'@x", "' -x", "a\n=b", "-1.5", "-2", "", ""],
    ]


def test_a_workbooks_error_cell_is_no_blank(tmp_path):
    file = workbook(tmp_path / "a.xlsx", S=[TABLE[0], ["1", "2025-1", "A", "#REF!"]])
    with pytest.raises(Refusal, match="#REF!"):
        read(file)


def test_the_row_limit_holds_for_all_files_together_and_in_every_format(tmp_path):
    html = "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in TABLE)
    for files, limit in (
        ([export(tmp_path, CLEAN), export(tmp_path, CLEAN)], 3),
        (workbook(tmp_path / "a.xlsx", S=TYPED), 1),
        (export(tmp_path, html), 1),
        (export(tmp_path, "student_id,term,CS101,CS102\n1,2025-1,80,70\n"), 1),
    ):
        with pytest.raises(Refusal, match="max_rows"):
            read(files, max_rows=limit)


@pytest.mark.parametrize("encoding", ["", "big5"])
def test_a_registrys_own_character_leaves_big5_readable(tmp_path, encoding):
    text = "學號,姓名\n1,陳怡君\n2,林?明\n3,許功蓋\n".encode("cp950")
    file = export(tmp_path, text.replace(b"?", b"\x81\x40"))
    names = rows(read(file, encoding=encoding).tables["students"], "student_id name")
    assert names == [("1", "陳怡君"), ("2", "林\ueeb8明"), ("3", "許功蓋")]


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_an_archive_reads_as_its_files_do(tmp_path):
    files = {
        "2025/grades.xlsx": workbook(tmp_path / "a.xlsx", S=TYPED).read_bytes(),
        "2025/students.csv": "student_id,name\n007,张三\n".encode("gbk"),
        "2025/old.csv": CLEAN.replace("80", "10"),
        "__MACOSX/2025/._students.csv": b"\0\5",
        "letter.pdf": b"%PDF",
    }
    batch = read(export(tmp_path, zipped(files), "all.zip"), kinds={"old.csv": "ignore"})
    assert attempts(batch) == EXPECTED
    assert "张三" in rows(batch.tables["students"], "name")
    assert attempts(read(export(tmp_path, gzip.compress(CLEAN.encode()), "a.csv.gz"))) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a/b.csv": CLEAN.replace("80", "8O")}), "all.zip/a/b.csv"),
        (zipped({"a.csv": CLEAN, "b.csv": ""}), "b.csv is empty"),
        (zipped({"a.csv": CLEAN, "b.csv": "x,y\n1,2\n"}), "b.csv.*no column names a student"),
        (zipped({"letter.pdf": "%PDF"}), "holds no export"),
        (zipped({"inner.zip": zipped({"a.csv": CLEAN})}), "within an archive"),
        (zipped({"a.csv": CLEAN})[:-30], "cut short"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
    ],
    ids=["bad row", "empty file", "unknown file", "no export", "nested", "cut zip", "cut gzip"],
)
def test_a_faulty_archive_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(Refusal, match=message):
        read(export(tmp_path, content, "all.zip"))


COSTLY = {
    "one huge cell": (lambda: CLEAN + "x" * 2_500_000, "1,000,000 characters"),
    "a huge cell of many lines": (
        lambda: CLEAN + '"' + "x\r" * 600_000 + '"',
        "1,000,000 characters",
    ),
    "wide and empty": (lambda: HEADER + "," * 4000 + "\n" * 100_000, "stray cells"),
    "spanning HTML": (lambda: "<table><tr><td colspan=4000>a" + "<tr>" * 9000, "stray cells"),
    "many empty tables": (
        lambda: zipped({f"{n}.csv": HEADER + "," * 196 + "\n" * 24_000 for n in "abc"}),
        "takes its archive past",
    ),
    "packed blanks": (lambda: gzip.compress(b"\n" * 52_000_000), "200 times its size"),
}


@pytest.mark.parametrize(("content", "message"), COSTLY.values(), ids=COSTLY)
def test_text_that_would_cost_far_more_than_its_size_is_refused(tmp_path, content, message):
    with pytest.raises(Refusal, match=message):
        read(export(tmp_path, content()))
