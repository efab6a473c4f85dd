import datetime
import io
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from lrkit import datasets
from lrkit.tables import describe_source, limits, list_columns, workbook

ROWS = [["x", "y"], [1.234, 0], [2.125, 1], [3.875, 1]]


@pytest.mark.parametrize(
    ("encoding", "name", "classes"),
    [
        ("gbk", "年龄", ("否", "是")),
        ("gbk", "x", ("阴性", "阳性")),
        ("gbk", "温度", (0, 1)),
        ("gbk", "成绩", ("不及格", "及格")),
        ("cp1252", "âge", ("non", "oui")),
        ("cp1252", "año", ("no", "sí")),
        ("cp1252", "Größe", (0, 1)),
        ("cp1252", "temp °C", (0, 1)),
        ("cp1252", "price in €", (0, 1)),
    ],
)
def test_decodes_with_explicit_encoding(read_source, encoding, name, classes):
    table = read_source(
        f"{name},y\n1,{classes[0]}\n2,{classes[1]}\n".encode(encoding), encoding=encoding
    )
    assert (table.feature_names, table.classes) == ((name,), classes)


@pytest.mark.parametrize("row_count", [6, 2000])
@pytest.mark.parametrize(
    ("encoding", "classes"),
    [
        ("gbk", ("否", "是")),
        ("gbk", ("阴性", "阳性")),
        ("gbk", ("不及格", "及格")),
        ("gbk", ("流失", "留存")),
        ("big5", ("惡性", "良性")),
        ("shift_jis", ("いいえ", "はい")),
        ("cp949", ("사망", "생존")),
        ("cp1251", ("да", "нет")),
    ],
)
def test_two_non_latin_words_are_decoded_correctly_or_refused(
    read_source, encoding, classes, row_count
):
    text = "x,y\n" + "".join(f"{i * 7 % 11}.5,{classes[i % 2]}\n" for i in range(row_count))
    try:
        table = read_source(text.encode(encoding))
    except ValueError as error:
        assert "too few distinct words" in str(error)
        table = read_source(text.encode(encoding), encoding=encoding)
    assert table.classes == classes


def test_western_symbols_are_not_taken_for_a_non_latin_word(read_source):
    text = "Größe,prix\xa0€,y\n1,5,0\n2,3,1\n4,4,1\n"
    assert read_source(text.encode("cp1252")).X.tolist() == [[1, 5], [2, 3], [4, 4]]


def test_detects_gbk_from_a_chinese_header(read_source):
    rows = "".join(f"{i * 7 % 11},{i % 5}.5,{['阴性', '阳性'][i % 2]}\n" for i in range(60))
    table = read_source(f"年龄,收入,结果\n{rows}".encode("gbk"))
    assert (table.feature_names, table.classes) == (("年龄", "收入"), ("阴性", "阳性"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_detects_encoding_from_whole_file(read_source, encoding):
    text = "city,y\n" + "Leeds,0\nYork,1\n" * 20_000 + "Zürich,1\n"
    assert read_source(text, file_encoding=encoding).feature_names == ("city=York", "city=Zürich")


@pytest.mark.parametrize("name", ["challenger", "two_class", "wave"])
def test_bundled_numeric_files_match_datasets(read_source, name):
    table, data = read_source(datasets.path(f"{name}.csv")), getattr(datasets, name)()
    np.testing.assert_allclose(table.X, data.X, rtol=1e-14)
    assert table.y.tolist() == data.y.tolist()
    assert table.feature_names == data.feature_names
    assert not table.left_out()


def test_reads_bundled_penguins(read_source):
    table = read_source(datasets.path("penguins.csv"), "sex")
    assert table.X.shape == (333, 9)
    measurements = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
    assert table.missing == {"sex": 11} | dict.fromkeys(measurements, 2)
    assert table.baselines == {"species": "Adelie", "island": "Biscoe"}


def test_reads_bundled_election_survey(read_source):
    table = read_source(datasets.path("anes96.csv"))
    assert (len(table.y), table.classes) == (944, ("Clinton", "Dole"))
    assert not table.left_out()


def test_rewinds_file_object(read_source):
    upload = io.BytesIO(b"x,y\n1,0\n2,1\n3,1\n")
    assert list_columns(upload) == {"x": False, "y": True}
    assert read_source(upload).y.tolist() == [0, 1, 1]


def test_reads_typed_workbook_cells(read_source, write_workbook):
    days = [datetime.date(2024, 1, day) for day in (1, 2, 3)]
    rows = [[day, x, bool(y)] for day, (x, y) in zip(days, ROWS[1:], strict=True)]
    table = read_source(
        write_workbook(Sheet1=[[], [None, "day", "x", "y"], *([None, *row] for row in rows)])
    )
    assert table.X.tolist() == [[1.234], [2.125], [3.875]]
    assert table.y.tolist() == [0, 1, 1]
    assert table.dropped_columns == {"day": "dates or times"}


def test_selects_first_visible_sheet_with_table(read_source, write_workbook):
    path = write_workbook(Cover=[["Our survey"]], Old=ROWS[:3], Data=ROWS, More=ROWS[:3])
    book = openpyxl.load_workbook(path)
    book["Old"].sheet_state = "hidden"
    book.save(path)
    table = read_source(path)
    assert len(table.y) == 3
    assert "'Data' was read. Sheets left out: Cover, More" in table.left_out()[0]


def test_error_names_selected_sheet(read_source, write_workbook):
    key = [["name", "meaning"], ["a", "age"], ["b", "weight"], ["c", "height"]]
    with pytest.raises(ValueError, match="'Key' was read. Sheets left out: Data"):
        read_source(write_workbook(Key=key, Data=ROWS))


def make_zip(content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("table.csv", content)
    return archive.getvalue()


NOISE = np.random.default_rng(0).bytes(4000)
NOT_TABLES = {
    "noise": NOISE,
    "png": b"\x89PNG\r\n\x1a\n" + NOISE,
    "xls": bytes.fromhex("d0cf11e0a1b11ae1") + bytes(500) + NOISE,
    "zip": make_zip("x,y\n1,0\n2,1\n"),
    "cut short": make_zip("x,y\n1,0\n2,1\n")[:40],
    "half a character": "x,y\n1,0\n2,1\n".encode("utf-16")[:-1],
}


@pytest.mark.parametrize("kind", NOT_TABLES)
def test_unsupported_format_raises(read_source, kind):
    with pytest.raises(ValueError, match="save it as “CSV UTF-8”"):
        read_source(NOT_TABLES[kind])


def test_invalid_path_raises(read_source, tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(ValueError, match="Cannot open .* Give the path of a file"):
            read_source(path)
    with pytest.raises(ValueError, match='mode "rb"'):
        read_source(io.StringIO("x,y"))


def test_byte_limit_raises(read_source, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    for content in (b"1,0\n" * 250_001, make_zip(bytes(1_000_001))):
        with pytest.raises(ValueError, match="more than 1 MB"):
            read_source(content)


def test_column_limit_raises(read_source, write_workbook):
    def make_rows(width):
        return [[f"c{j}" for j in range(width)], [0] * width, [*range(1, width + 1)]]

    def make_text(width):
        return "\n".join(",".join(map(str, row)) for row in make_rows(width))

    assert read_source(make_text(1000)).X.shape == (2, 999)
    for source in (make_text(1001), write_workbook(Sheet1=make_rows(1001))):
        with pytest.raises(ValueError, match="limits are 1,000 columns"):
            read_source(source)


def test_cell_limit_raises(read_source):
    with pytest.raises(ValueError, match="50,000,000 cells"):
        read_source("a," * 999 + "y\n" + "1,0\n2,1\n" * 25_001)


def test_indicators_count_toward_column_limit(read_source):
    text = "code,y\n" + "".join(f"k{i % 1001},{i % 2}\n" for i in range(3000))
    with pytest.raises(ValueError, match="code"):
        read_source(text, features="code")
    text = "a,b,y\n" + "".join(f"k{i % 600},m{i % 601},{i % 2}\n" for i in range(3000))
    with pytest.raises(ValueError, match="each category of a text feature counts"):
        read_source(text, features=["a", "b"])


def test_sheet_name_selects_sheet(read_source, write_workbook):
    path = write_workbook(First=ROWS[:3], Second=ROWS)
    assert describe_source(path).sheet_names == ("First", "Second")
    table = read_source(path, sheet_name="Second")
    assert (len(table.y), table.sheet_name, table.left_out()) == (3, "Second", [])
    with pytest.raises(ValueError, match="sheet_name='Third'. The sheets are: First, Second"):
        read_source(path, sheet_name="Third")


@pytest.mark.parametrize("name", ["base.xls", "base.ods"])
def test_reads_other_workbook_formats(read_source, name):
    table = read_source(Path(__file__).parent / "data" / name)
    assert (table.X.tolist(), table.classes) == ([[1.234], [2.125], [3.875]], (0, 1))


@pytest.mark.parametrize("address", ["AT1048576", "XFD1048576"])
def test_isolated_cell_does_not_extend_sheet(read_source, write_workbook, address):
    path = write_workbook(Data=ROWS)
    book = openpyxl.load_workbook(path)
    book.active[address] = " "
    book.save(path)
    assert workbook.read_sheet(path.read_bytes(), None).rows == ROWS
    assert address in read_source(path).left_out()[0]


def test_oversized_sheet_raises_before_allocation(read_source, write_workbook):
    path = write_workbook(Data=ROWS)
    book = openpyxl.load_workbook(path)
    for row in range(1_048_000, 1_048_200):
        book.active[f"XFD{row}"] = 1
    book.save(path)
    with pytest.raises(ValueError, match="too large"):
        read_source(path)


@pytest.mark.parametrize("encoding", ["ascii", "unknown"])
def test_wrong_encoding_raises(read_source, encoding):
    with pytest.raises(ValueError, match=f"encoding='{encoding}'"):
        read_source("âge,y\n1,0\n2,1\n", encoding=encoding)
