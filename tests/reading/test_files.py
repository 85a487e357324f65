"""Files as people save them give the clean file's cells, or a message that names the cause."""

import gzip
import json
import zipfile

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ineq_core.errors import InputError
from ineq_core.reading import cells, delimited
from ineq_core.reading.formats import FileOptions, read_file
from ineq_core.reading.numbers import holds_numbers, numbers
from ineq_core.reading.table import Table
from ineq_core.reading.times import times

CLEAN = "arm,total_spend,back\ncontrol,1234.5,1\nnew feed,0.25,0\ncontrol,3,1\n"
CELLS = ["control", "new feed", "control"], [1234.5, 0.25, 3], [1, 0, 1]
WANTED = ["arm", "total_spend", "back"]
ROWS = [WANTED, ["control", 1234.5, True], ["new feed", 0.25, False], ["control", 3, True]]


def read(path, **options):
    table = read_file(path, WANTED, FileOptions(**options))
    arm, *others = map(table.column, WANTED)
    return cells.labels(arm).to_pylist(), *(numbers(each).to_pylist() for each in others)


def column(*values, **options):
    rows = range(2, len(values) + 2)
    return Table("f.csv", ["x"], [pa.chunked_array([values])], rows, **options).column("x")


@pytest.fixture
def save(tmp_path):
    def write(content, name="f.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "f.xlsx")
        return tmp_path / "f.xlsx"

    return write


SAVED = {
    "clean": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "thousands commas and currency": CLEAN.replace("1234.5", '"$1,234.50"'),
    "headers as words": CLEAN.replace("arm,total_spend", " ARM , Total Spend"),
    "labels typed loosely": CLEAN.replace("control,3", " Control ,3").replace(" feed", "\xa0feed"),
    "title": "Feed test, March, by arm\n,,\n\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\nnew", "\n\n  \n,,\nnew") + ",,\n\n",
    "totals": CLEAN + "Total,1237.75,2\n",
    "a short footer": CLEAN + "Total,1237.75",
    "a separator after the header alone": CLEAN.replace("back", "back,"),
    "truth values": CLEAN.replace(",1\n", ",TRUE\n").replace(",0\n", ",false\n"),
    "quotes after spaces": CLEAN.replace(",0.25", ', "0.25"'),
    "trailing separators": CLEAN.replace("1\n", "1,\n"),
    "pandas index": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_text_as_people_save_it(save, content):
    assert read(save(content)) == CELLS


def test_other_formats(save, workbook, tmp_path):
    pq.write_table(pa.table(dict(zip(WANTED, CELLS, strict=True))), tmp_path / "f.parquet")
    assert read(tmp_path / "f.parquet") == CELLS
    assert read(save(gzip.compress(CLEAN.encode()), "F.CSV.GZ")) == CELLS
    assert read(save(CLEAN.encode("utf-16")), encoding="utf-16") == CELLS
    offset = [[None, "A title"], [], *([None, *row] for row in ROWS)]
    assert read(workbook(notes=[["Read me"]], data=offset)) == CELLS


def test_json(save):
    records = [dict(zip(WANTED, row, strict=True)) | {"more": {"a": [1]}} for row in ROWS[1:]]
    lines = "\ufeff" + "\r\n\r\n".join(map(json.dumps, records))
    assert read(save(lines, "f.jsonl")) == CELLS
    assert read(save(gzip.compress(lines.encode()), "f.ndjson.gz")) == CELLS
    assert read(save(json.dumps(records, indent=2), "f.json")) == CELLS
    sparse = '{"arm": "a", "total_spend": 1.250, "back": null}\n{"total_spend": 1.234, "back": 0}'
    assert read(save(sparse, "f.json")) == (["a", None], [1.25, 1.234], [None, 0])
    with pytest.raises(InputError, match="line 5 is not JSON"):
        read(save(lines[:-3], "f.jsonl"))
    with pytest.raises(InputError, match="row 1 is not a set of columns"):
        read(save("[[1, 2]]", "f.json"))


def test_a_zip_of_one_table(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "f.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/feed.csv", CLEAN)
        archive.writestr("export/README.txt", "Read me")
        archive.writestr("__MACOSX/export/._feed.csv", "\0\5")
    assert read(path) == CELLS
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("more.csv", CLEAN)
    with pytest.raises(InputError, match=r"holds export/feed\.csv, more\.csv, and not one table"):
        read(path)


def test_a_duckdb_file(tmp_path):
    with duckdb.connect(path := tmp_path / "f.duckdb") as database:
        database.from_arrow(pa.table(dict(zip(WANTED, CELLS, strict=True)))).create("march")
        database.execute("create table other as select 1 as back")
    assert read(path) == CELLS
    with duckdb.connect(path) as database:
        database.execute("create schema old; create view old.april as from march limit 1")
    with pytest.raises(InputError, match=r"Choose one with --sheet"):
        read(path)
    assert read(path, sheet="old.april")[1] == [1234.5]


def test_a_folder_of_parquet_takes_the_widest_type(tmp_path):
    parts = {"arm=a/1": 1, "arm=b/2": 1.4, "_temporary/arm=b/2": 1.4}
    for name, value in parts.items():
        (path := tmp_path / "f" / f"{name}.parquet").parent.mkdir(parents=True)
        pq.write_table(pa.table({"total_spend": [value], "back": [1], "unused": [name]}), path)
    assert read(tmp_path / "f") == (["a", "b"], [1, 1.4], [1, 1])


def test_what_is_left_out_is_noted(save):
    content = "Title\n" + CLEAN.replace("\nnew", "\n\nnew") + "Total,1,1\n\n"
    table = read_file(save(content), WANTED, FileOptions())
    assert list(table.rows) == [3, 5, 6]
    assert table.notes == [
        "The header of f.csv is row 2; what is above it is not read.",
        "f.csv has 1 empty row, left out.",
        "Row 7 of f.csv is a footer, and is left out.",
    ]


def test_a_label_called_total_is_data(save):
    assert read(save(CLEAN.replace("control", "total")))[0] == ["total", "new feed", "total"]


REFUSED = [
    ("Title\n\n" + CLEAN.replace("0.25", "n/a"), "'total_spend', row 5: 'n/a' is not a number"),
    (CLEAN.replace("0.25", '"0,25"'), "row 3: '0,25' does not fit the column's decimal mark"),
    (CLEAN.replace("0.25", "0,25"), "more cells than its header in row 3"),
    (CLEAN.replace("0.25", '"0.25'), "in row 3. Close every quote"),
    (CLEAN.replace(",0\n", ',"0\n'), "in row 3. Close every quote"),
    (CLEAN.replace("0.25", '"0.25') + "a,1,1\n" * 30_000, "Close every quote"),
    (CLEAN.replace("0.25,", ""), "fewer cells than its header in row 3"),
    ("Title\n\n" + CLEAN + '"two\nlines",1,1\n' * 200 + "a,1", "fewer cells .* in row 207"),
    (CLEAN.replace("0.25", "€1").replace("1234", "$12"), "row 3: '€1' is not a number"),
    ("arm;total_spend;back\na;1.234;1\nb;12;0", "row 2: '1.234' may have a decimal mark or"),
    (CLEAN.replace("total_spend", "total_spent"), "Did you mean 'total_spent'"),
    ("arm,total_spend,back,back\na,1,1,0", "2 columns named 'back'"),
    (CLEAN.replace("new", "né").encode("cp1252"), "not UTF-8 text.*--encoding"),
    ("", "is empty"),
    (" \n\n", "is empty"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[each[1] for each in REFUSED])
def test_faults_are_named(save, content, message):
    with pytest.raises(InputError, match=message):
        read(save(content))


@pytest.mark.parametrize(
    "name", ["f.parquet", "f.xlsx", "f.csv.gz", "f.zip", "f.duckdb", "f.jsonl"]
)
def test_damaged_and_missing_files(save, tmp_path, name):
    with pytest.raises(InputError, match="no such file"):
        read(tmp_path / name)
    with pytest.raises(InputError, match=name):
        read(save(gzip.compress(CLEAN.encode())[:30], name))


@pytest.mark.parametrize("extra", [",9", ",9,9", ",,9"])
def test_a_long_row_is_caught_at_the_start_of_a_chunk(save, monkeypatch, extra):
    monkeypatch.setattr(delimited, "_ROWS_AT_A_TIME", 150)
    with pytest.raises(InputError, match="151"):
        read(save("arm,total_spend,back\n" + "a,1,1\n" * 149 + f"a,1,1{extra}\na,1,1\n"))


def test_an_ambiguous_number_is_settled_by_an_option_or_by_other_columns(save):
    doubtful = save("arm;total_spend;back\na;1,234;1")
    assert read(doubtful, decimal=",")[1] == [1.234]
    assert read(doubtful, decimal=".")[1] == [1234]
    assert read(save("arm;total_spend;back\na;1.234;0,5"))[1] == [1234]
    assert read(save("arm,total_spend,back\na,1.234,1"))[1] == [1.234]


def test_workbooks(workbook):
    assert read(workbook(data=[WANTED, ["a", 1.234, 1]]))[1] == [1.234]
    with pytest.raises(InputError, match="may have a decimal mark"):
        read(workbook(data=[WANTED, ["a", "1.234", 1]]))
    with pytest.raises(InputError, match="row 2: '#DIV/0!' is not a number"):
        read(workbook(data=[WANTED, ["a", "#DIV/0!", 1]]))
    two = workbook(march=ROWS, april=ROWS[:2])
    with pytest.raises(InputError, match=r"march, april. Choose one with --sheet"):
        read(two)
    assert read(two, sheet="March") == CELLS


@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=8),
    st.integers(0, 4),
    st.sampled_from([".", ".,", ",", ",.", ", ", ".'"]),
)
def test_a_number_is_read_right_or_refused(wholes, decimals, marks):
    values = [whole / 10**decimals for whole in wholes]
    translation = str.maketrans({".": marks[0], ",": marks[1:]})
    spelt = [f"{value:,.{decimals}f}".translate(translation) for value in values]
    assert numbers(column(*spelt, decimal=marks[0])).to_pylist() == values
    try:
        assert numbers(column(*spelt)).to_pylist() == values
    except InputError as error:
        assert decimals in (0, 3) and "may have a decimal mark" in str(error)


def test_missing_values_and_codes():
    assert numbers(column("1", "", "NA", "NULL", "\\N")).to_pylist() == [1, None, None, None, None]
    assert cells.labels(column("NA", "", "EU")).to_pylist() == ["NA", None, "EU"]
    assert holds_numbers(column("1", "2,5", ""))
    assert not holds_numbers(column("01067", "10115"))
    assert not holds_numbers(column("Y", "N"))


def test_ids_lose_nothing():
    assert cells.ids(column("007", "7")).to_pylist() == ["007", "7"]
    assert cells.ids(column("7.0", "8", "")).to_pylist() == [7, 8, None]
    assert cells.ids(column(7.0, None)).to_pylist() == [7, None]
    assert cells.ids(column(str(2**63), "1")).to_pylist() == [str(2**63), "1"]
    for rounded in ("1.23457E+17", 2.0**60):
        with pytest.raises(InputError, match=r"row 2.*was rounded"):
            cells.ids(column(rounded))


@pytest.mark.parametrize(
    ("spelt", "meant"),
    [
        (["2024-02-01", ""], "2024-02-01"),
        (["01/02/2024", "13/02/2024", ""], "2024-02-01"),
        (["2/1/2024", "2/13/2024"], "2024-02-01"),
        (["01.02.2024 09:30"], "2024-02-01 09:30:00"),
        (["1 Feb 2024"], "2024-02-01"),
        (["2024-02-01T05:30:00+05:30"], "2024-02-01 00:00:00+00:00"),
        (["2024-02-01 09:30:00 UTC"], "2024-02-01 09:30:00+00:00"),
    ],
)
def test_dates(spelt, meant):
    assert str(times(column(*spelt))[0].as_py()) == meant


@pytest.mark.parametrize(
    ("spelt", "message"),
    [
        (["01/01/2024", "01/02/2024"], "row 3: '01/02/2024' may have the day or the month first"),
        (["13/01/2024", "01/13/2024"], "row 3.*not a date like the others"),
        (["2024-02-30"], "row 2.*not a date"),
        (["45297"], "row 2.*not a date"),
        (["2024-02-01 25:00"], "row 2.*not a time"),
        (["2024-02-01 09:30Z", "2024-02-01 09:30"], "row 3.*no offset"),
    ],
)
def test_dates_are_never_guessed(spelt, message):
    with pytest.raises(InputError, match=message):
        times(column(*spelt))
