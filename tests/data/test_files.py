"""Attached files, as people save them."""

import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rig.pdfs import pdf_of
from tabhand_core.failure import Failure
from tabhand_core.workspace.formats import Grid
from tabhand_host.documents import text_of
from tabhand_host.tables.delimited import records_of
from tabhand_host.tables.reading import read_table
from tabhand_host.tables.writing import inert, table_bytes

CLEAN = "name,town,kg\nAnn,Køge,12\nBo,Oslo,7\n"
SAVED = {
    "semicolons and a mark": "\ufeff" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "declared": "sep=|\n" + CLEAN.replace(",", "|"),
    "title": "Members, 2024\n\n" + CLEAN,
    "title with no gap": "Members,,\n" + CLEAN,
    "details": "Exported:,2024-05-01\nBy:,Ann\n\n" + CLEAN,
    "groups": "Who,,Load\n" + CLEAN,
    "units": CLEAN.replace("kg\n", "kg\n,,kilos\n"),
    "gaps": CLEAN.replace("\nBo", "\n\n,,\nBo") + ",,\n \n",
    "spaces and a last separator": CLEAN.replace(",", " , ").replace("\n", ",\n"),
    "total and footer": CLEAN + "Total,,19\n\nPrinted by the club\n",
    "two exports joined": CLEAN.replace("\nBo", "\nname,town,kg\nBo"),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_like_a_clean_one(saved, how):
    table = read_table(file := saved(SAVED[how]))
    assert [table.header, *table.rows] == [line.split(",") for line in CLEAN.split()]
    assert text_of(file).endswith(CLEAN)


def test_what_is_left_out_is_named_and_a_firm_called_total_is_kept(saved):
    assert "Line 4 is left out as a total: Total | 19" in read_table(saved(CLEAN + "Total,,19\n")).notes
    assert read_table(saved(CLEAN + "Total,Paris,500\n")).rows[-1] == ["Total", "Paris", "500"]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("item;price\nTea;1,5\nJam;2,25\n", [["Tea", "1,5"], ["Jam", "2,25"]]),
        ("email\na@x.test\n\nb@x.test\n", [["a@x.test"], ["b@x.test"]]),
        (",name,town\n0,Ann,Oslo\n1,Bo,Rome\n", [["0", "Ann", "Oslo"], ["1", "Bo", "Rome"]]),
        ("name,note\nAnn,\nBo,late\n", [["Ann", ""], ["Bo", "late"]]),
        ("name,2023,2024\nAnn,1,2\n", [["Ann", "1", "2"]]),
    ],
)
def test_rows_are_not_taken_for_layout(saved, content, rows):
    assert read_table(saved(content)).rows == rows


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (CLEAN.encode("cp1252"), "t.csv", "UTF-8"),
        (CLEAN.encode("utf-16"), "t.csv", "UTF-8"),
        (CLEAN + "Cy, Jr,Rome,3\n", "t.csv", "Line 4 has 4 cells"),
        (CLEAN.replace("Ann", '"Ann'), "t.csv", "Line 2 has a quote"),
        ("price\n1,5\n2,25\n", "t.csv", "Line 2 has 2 cells"),
        ("1,2\n3,4\n", "t.csv", "column names"),
        ("", "t.csv", "no rows"),
        (CLEAN, "t.xlsx", "not XLSX"),
        (CLEAN, "t.xls", "Save it as XLSX"),
    ],
)
def test_doubt_gets_a_message_that_names_the_cause(saved, content, name, cause):
    with pytest.raises(Failure, match=cause):
        read_table(saved(content, name))


def test_a_file_over_the_limit_is_refused_unread(saved):
    with (file := saved("")).open("wb") as stream:
        stream.truncate(33 << 20)
    for read in (read_table, text_of):
        with pytest.raises(Failure, match="32 MiB"):
            read(file)


def test_a_workbook_reads_as_it_shows(tmp_path):
    book, file = openpyxl.Workbook(), tmp_path / "t.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in (["team", "zip", "share", "day"], ["A", 501, 0.07, datetime.date(2024, 3, 1)], [None, 2, 0.1 + 0.2]):
        sheet.append(row)
    sheet["B2"].number_format, sheet["C2"].number_format = "00000", "0%"
    sheet.merge_cells("A2:A3")
    book.save(file)
    assert read_table(file).rows == [["A", "00501", "7%", "2024-03-01"], ["A", "2", "0.3", ""]]
    book.copy_worksheet(sheet)
    book.save(file)
    with pytest.raises(Failure, match="which sheet"):
        read_table(file)
    assert text_of(file).count("00501") == 2
    sheet["D3"] = "=B2*2"
    book.save(file)
    with pytest.raises(Failure, match="D3 has no saved result"):
        read_table(file, "Data")


def test_pdfs(saved):
    assert text_of(saved(pdf_of("One", password=""), "a.pdf")) == "[Page 1]\nOne"
    for data, cause in [(pdf_of("One", password="x"), "password"), (pdf_of(""), "scan"), (b"%PDF-1", "damaged")]:
        with pytest.raises(Failure, match=cause):
            text_of(saved(data, f"{cause}.pdf"))


def test_only_what_would_run_is_made_inert():
    for cell in ("=A1", "+1+1", "-2+3", "@SUM(A1)", "-1+cmd|' /C calc'!A0", "\t=1", "+45 12 34"):
        assert inert(cell) == f"'{cell}"
    for cell in ("-5", "+3.2%", "-1,204.50", "-1 234,5", "-$5", "-", "a=b", "00012"):
        assert inert(cell) == cell


cells = st.text('ab,;|\t"\n ø1', max_size=6).map(str.strip)


@given(st.lists(st.lists(cells, min_size=3, max_size=3), max_size=6))
def test_written_csv_is_read_back(rows):
    text = table_bytes(Grid(["x", "y", "z"], rows), ".csv").decode("utf-8-sig").replace("\r\n", "\n")
    assert [record.cells for record in records_of(text)] == [["x", "y", "z"], *rows]
