"""A workbook gives what its reader sees, at a cost in step with its size."""

import zipfile

import openpyxl
import pytest
import xlwt
from odf import office, opendocument, style, table, text

from storage.errors import Refusal
from tests.storage.importing.test_files import EXPECTED, TABLE, TYPED, workbook
from tests.storage.registrar import attempts, export, read

PER_CENT = [TABLE[0], ["1", "2025-1", "A", 0.82], ["1", "2025-1", "B", 70]]
SEEN = [("1", "2025-1", "A", "82%"), ("1", "2025-1", "B", "70")]


def edited(path, rows, edit):
    book = openpyxl.load_workbook(workbook(path, S=rows))
    edit(book.active)
    book.save(path)
    return path


def rewritten(path, changes):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            for old, new in changes.items():
                part = part.replace(old, new)
            archive.writestr(name, part)
    return path


def cell(shown="", **attributes):
    made = table.TableCell(**attributes)
    if shown:
        made.addElement(text.P(text=shown))
    return made


def ods(path, rows, repeated=1):
    """With a hidden sheet, and padded with empty cells as LibreOffice pads."""
    book = opendocument.OpenDocumentSpreadsheet()
    hidden = style.Style(name="hidden", family="table")
    hidden.addElement(style.TableProperties(display="false"))
    book.automaticstyles.addElement(hidden)
    draft = [TABLE[0], ["9", "2025-1", "A", "1"]]
    for name, lines, look in (("S", rows, {}), ("Draft", draft, {"stylename": hidden})):
        sheet = table.Table(name=name, **look)
        for line in [*lines, []]:
            row = table.TableRow(numberrowsrepeated=repeated if line else 1_048_000)
            for each in [*line, cell(numbercolumnsrepeated=16_000)]:
                row.addElement(cell(each) if isinstance(each, str) else each)
            sheet.addElement(row)
        book.spreadsheet.addElement(sheet)
    book.save(path)
    return path


def xml_2003(folder, rows):
    header = "".join(f"<Cell>{data(name)}</Cell>" for name in TABLE[0])
    content = f"""<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?>
        <Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
          xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
        <Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>
        <Worksheet ss:Name="S"><Table><Row ss:Index="3">{header}</Row>{rows}</Table></Worksheet>
        </Workbook>"""
    return export(folder, content, "grades.xml")


def data(value):
    return f'<Data ss:Type="{"String" if isinstance(value, str) else "Number"}">{value}</Data>'


def test_an_ods_gives_merged_cells_and_per_cent_without_comments_or_hidden_sheets(tmp_path):
    commented, note = cell("70", valuetype="float", value=70), office.Annotation()
    note.addElement(text.P(text="checked"))
    commented.insertBefore(note, commented.firstChild)
    per_cent = cell("82 %", valuetype="percentage", value=0.82)
    rows = [
        TABLE[0],
        ["1", cell("2025-1", numberrowsspanned=2), "A", per_cent],
        ["1", table.CoveredTableCell(), "B", commented],
    ]
    assert attempts(read(ods(tmp_path / "a.ods", rows))) == SEEN


def test_xml_spreadsheet_2003_is_read_from_a_folder(tmp_path):
    xml_2003(
        tmp_path,
        f"""<Row><Cell>{data(1)}</Cell><Cell ss:MergeDown="1">{data("2025-1")}</Cell>
        <Cell>{data("A")}</Cell><Cell ss:StyleID="p">{data(0.82)}</Cell></Row>
        <Row><Cell>{data(1)}</Cell><Cell ss:Index="3">{data("B")}</Cell>
        <Cell>{data(70.0)}</Cell></Row>""",
    )
    assert attempts(read(tmp_path)) == SEEN


@pytest.mark.parametrize(("shown", "mark"), [("0%", "82%"), ("0.0%", "82%"), ('0.0"%"', "0.82")])
def test_a_cell_shown_as_per_cent_is_read_as_shown(tmp_path, shown, mark):
    new = edited(tmp_path / "a.xlsx", PER_CENT, lambda s: setattr(s["D2"], "number_format", shown))
    old = xlwt.Workbook()
    sheet = old.add_sheet("S")
    for r, row in enumerate(PER_CENT):
        for c, value in enumerate(row):
            sheet.write(r, c, value, xlwt.easyxf(num_format_str=shown if r == 1 else "General"))
    old.save(tmp_path / "a.xls")
    for file in (new, tmp_path / "a.xls"):
        assert attempts(read(file), "grade") == sorted([mark, "70"])


def with_formula(path, result):
    workbook(path, S=[*TYPED, ["3", "2025-1", "A", "=40+45"]])
    return rewritten(path, dict.fromkeys(("<v></v>", "<v/>", "<v />"), result))


def test_a_formula_that_was_never_computed_is_no_blank_and_no_zero(tmp_path):
    given = "".join(f"<Cell>{data(value)}</Cell>" for value in ("3", "2025-1", "A"))
    for file in (
        with_formula(tmp_path / "blank.xlsx", ""),
        with_formula(tmp_path / "zero.xlsx", "<v>0</v>"),
        ods(tmp_path / "a.ods", [TABLE[0], ["3", "2025-1", "A", cell(formula="of:=40+45")]]),
        xml_2003(tmp_path, f'<Row>{given}<Cell ss:Formula="=40+45"/></Row>'),
    ):
        with pytest.raises(Refusal, match="never computed"):
            read(file)


def test_computed_formulas_and_those_that_are_not_read_do_no_harm(tmp_path):
    assert "85" in attempts(read(with_formula(tmp_path / "a.xlsx", "<v>85</v>")), "grade")
    zero = rewritten(with_formula(tmp_path / "b.xlsx", "<v>0</v>"), {'fullCalcOnLoad="1"': ""})
    assert "0" in attempts(read(zero), "grade")
    summed = workbook(tmp_path / "c.xlsx", S=[*TYPED, ["Total", None, None, "=SUM(D2:D3)"]])
    assert attempts(read(summed)) == EXPECTED


def test_a_table_may_start_anywhere_on_its_sheet(tmp_path):
    def move(sheet):
        sheet["D2"].number_format = "0%"
        sheet.move_range("A1:D3", rows=3, cols=2)

    assert attempts(read(edited(tmp_path / "a.xlsx", PER_CENT, move))) == SEEN


def test_empty_formatted_cells_far_away_are_nothing(tmp_path):
    def format_corners(sheet):
        sheet["XFD40"].number_format = sheet["Z1048576"].number_format = "0%"

    assert attempts(read(edited(tmp_path / "a.xlsx", TYPED, format_corners))) == EXPECTED


@pytest.mark.parametrize("corner", ["Z1048576", "XFD1048576", "XFD40"])
def test_a_stray_cell_in_a_far_corner_is_refused_before_it_fills_the_memory(tmp_path, corner):
    with pytest.raises(Refusal, match="stray cells"):
        read(edited(tmp_path / "a.xlsx", TYPED, lambda sheet: sheet.__setitem__(corner, "x")))


@pytest.mark.slow
def test_what_a_workbook_repeats_cannot_fill_the_memory(tmp_path):
    again = "<row>" + '<c t="s"><v>0</v></c>' * 200 + "</row>"
    long_text = rewritten(
        workbook(tmp_path / "a.xlsx", S=TYPED), {"</sheetData>": again * 200 + "</sheetData>"}
    )
    with zipfile.ZipFile(long_text, "a") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * 32_000}</t></si></sst>")
    repeated = ods(tmp_path / "a.ods", [[cell("x", numbercolumnsrepeated=4000)]], repeated=9000)
    for file in (long_text, repeated):
        with pytest.raises(Refusal, match="limit for a workbook of its size"):
            read(file)


def test_a_workbook_that_is_cut_short_is_refused(tmp_path):
    old = xlwt.Workbook()
    sheet = old.add_sheet("S")
    for r, row in enumerate([TYPED[0], *([n, "2025-1", "A", 85] for n in range(500))]):
        for c, value in enumerate(row):
            sheet.write(r, c, value)
    old.save(tmp_path / "a.xls")
    for file in (tmp_path / "a.xls", xml_2003(tmp_path, ""), ods(tmp_path / "a.ods", TABLE)):
        file.write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 4])
        with pytest.raises(Refusal, match="cut short"):
            read(file)
