import csv
import datetime as dt
import warnings
from zoneinfo import ZoneInfo

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from pandas.testing import assert_frame_equal

from parity import DataError, ParityError, ParityWarning, read_table
from parity.rlang.formula.terms import parse_formula
from parity.rlang.reading import text_file
from parity.rlang.serial.r_bytes import to_bytes
from parity.rlang.values.robject import strings

pytestmark = pytest.mark.filterwarnings("error::parity.ParityWarning")

ROWS = [
    ["id", "fare paid", "age", "town", "ok"],
    ["892", "7.25", "22", "Århus", "T"],
    ["893", "-71.2833", "", "None", "F"],
    ["894", "1250.5", "NA", "", "TRUE"],
    ["895", "8", "35", "NA", "FALSE"],
    ["896", "0.001", "4", "O'Neil's #2", "T"],
]
TABLE = pd.DataFrame(
    {
        "id": [892, 893, 894, 895, 896],
        "fare paid": [7.25, -71.2833, 1250.5, 8, 0.001],
        "age": pd.array([22, None, None, 35, 4], "Int64"),
        "town": ["Århus", "None", "", None, "O'Neil's #2"],
        "ok": [True, False, True, False, True],
    }
)


def joined(separator=",", rows=ROWS):
    return "".join(separator.join(row) + "\n" for row in rows)


CLEAN = joined()
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            page = book.create_sheet(title)
            for row in rows:
                page.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook


SAME = {
    "clean": CLEAN,
    "semicolons": joined(";"),
    "decimal commas": joined(";").replace(".", ","),
    "tabs": joined("\t"),
    "tabs and decimal commas": joined("\t").replace(".", ","),
    "bars": joined("|"),
    "declared separator": "sep=;\n" + joined(";"),
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n"),
    "separator-only rows around the table": ",,,,\n" + CLEAN + ",,,,\n,,\n",
    "space after separators": joined(", "),
    "space after separators in the data": f"{HEADER}\n" + joined(", ", ROWS[1:]),
    "space after separators but not before quotes": joined(", ").replace(" None", '"None"'),
    "space before quotes": joined(", ", [[f'"{cell}"' for cell in row] for row in ROWS]),
    "spaces around bars": joined(" | "),
    "write.table": joined(" ", [[f'"{cell}"' for cell in row] for row in ROWS]),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "trailing separator in the header": f"{HEADER},\n{BODY}",
    "empty first column": joined(rows=[["", *row] for row in ROWS]),
    "spaces around numbers": joined(rows=[[f" {c}\xa0" for c in r[:3]] + r[3:] for r in ROWS]),
}


@pytest.mark.parametrize("form", SAME)
def test_forms_that_give_the_clean_table(read, form):
    assert_frame_equal(read(SAME[form]), TABLE, check_exact=True)


SETTLED = {
    "title": ("Fares, 1912\n\n" + CLEAN, r"like a title.* skip=2 \(--skip 2\)", {"skip": 2}),
    "padded title": ("Fares,,,,\nBy town,,,,\n" + CLEAN, "title.*--skip 2", {"skip": 2}),
    "title over semicolons": ("Fares, 1912\n" + joined(";"), "title.*--skip 1", {"skip": 1}),
    "indented title": (",,Fares,,\n" + CLEAN, "title.*--skip 1", {"skip": 1}),
    "comments": ("# one\n# two\n" + CLEAN, "title.*--skip 2", {"skip": 2}),
    "two headers": ("a,b,c,d,e\n" + CLEAN, "second header.*--skip 1", {"skip": 1}),
    "quoted decimal commas": (
        joined(rows=[[f'"{cell}"'.replace(".", ",") for cell in row] for row in ROWS]),
        "'fare paid' .*'7,25' on line 2.*--decimal ','",
        {"decimal": ","},
    ),
    "cp1252": (CLEAN.encode("cp1252"), "not UTF-8.*--encoding cp1252", {"encoding": "cp1252"}),
    "utf-16": (CLEAN.encode("utf-16"), "not UTF-8.*--encoding utf-16", {"encoding": "utf-16"}),
    "marker ?": (CLEAN.replace(",,N", ",?,N"), r"'age'.* line 3 has '\?'.*--na '\?'", {"na": "?"}),
    "marker N/A": (CLEAN.replace("NA", "N/A"), "line 4 has 'N/A'.*--na N/A", {"na": ["N/A"]}),
    "error cell": (CLEAN.replace(",,N", ",#DIV/0!,N"), "#DIV/0!.*--text age", {"na": "#DIV/0!"}),
}


@pytest.mark.parametrize("form", SETTLED)
def test_forms_that_an_option_settles(read, form):
    content, message, options = SETTLED[form]
    with pytest.raises(DataError, match=f"cannot read '.*table.csv': .*{message}"):
        read(content)
    assert_frame_equal(read(content, **options), TABLE, check_exact=True)


def test_a_row_of_units(read):
    content = f"{HEADER}\n,GBP,years,,\n{BODY}"
    with pytest.raises(DataError, match=r"line 2 looks like a row of units.*--na GBP --na years"):
        read(content)
    table = read(content, na=["GBP", "years"])
    assert table.loc[0].drop("town").isna().all()
    assert_frame_equal(table[1:].reset_index(drop=True), TABLE, check_dtype=False)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1,250.5", "7.25"], "thousands separators, such as '1,250.5' on line 2"),
        (["12,000,000", "1,250,000"], "thousands separators"),
        (["1.250,5", "7,25"], "thousands separators"),
        (["1 250", "7"], "thousands separators"),
        (["1'250", "7"], "thousands separators"),
        (["12%", "7.5 %"], "percent signs"),
        (["12%", "?", "n/a"], "percent signs"),
        (["$1,200", "-$3.50"], "currency signs"),
        (["3,50 €", "7 €"], "currency signs"),
        (["\u22123", "4"], "minus sign"),
        (["(3.5)", "4"], "minus sign"),
        (["1.5", "2.5", "3,5"], "another decimal mark"),
        (["0", "1", "1", "0", "l"], "line 6 has 'l'"),
        (["1", "-", "-", "-", "."], r"na=\['-', '.'\]"),
        ([*"12345678", *["<0.1"] * 9], "line 10 has '<0.1'"),
    ],
)
def test_numbers_never_turn_into_text_silently(read, cells, cause):
    content = "y,x\n" + "".join(f'a,"{cell}"\n' for cell in cells)
    with pytest.raises(DataError, match=f"column 'x' .*{cause}.*--text x"):
        read(content)
    assert read(content, text="x")["x"].tolist() == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["A/5 21171", "113803", "PC 17599", "373450", "STON/O2", "330877", "17463", "PP 9549"],
        ["10-19", "20-29", "?"],
        ["1.2.10", "1.3.12", "12-34-56"],
        ["1:10", "1:20"],
        ["2011-12", "2012-13", "2013-14"],
        ["Room 1204", "Room 1307"],
        ["Nan", "Bob"],
        ["True", "False"],
        ["1st", "2nd", "3rd"],
    ],
)
def test_text_stays_text(read, cells):
    assert read("x\n" + "\n".join(cells))["x"].tolist() == cells


@pytest.mark.parametrize(
    ("cells", "doubt"),
    [
        (["0", "1", "2", "3+"] * 2, r"read as text because of '3\+'"),
        ([f"{weight} kg" for weight in range(60, 70)], "'60 kg' is not a number"),
        (["male", "female", "male "], "'male' and 'male ' as two levels"),
        (["yes", "no", "Yes"], "'yes' and 'Yes' as two levels"),
        (["a", " NA"], "' NA' is a level"),
    ],
)
def test_doubtful_text_is_read_as_in_r_with_a_warning(read, cells, doubt):
    content = "x\n" + "\n".join(cells)
    with pytest.warns(ParityWarning, match=doubt):
        assert read(content)["x"].tolist() == cells
    assert read(content, text=["x"])["x"].tolist() == cells


@pytest.mark.parametrize(
    ("content", "mark"),
    [('x,y\n"1,250",1\n', ","), ("x\ty\n1,250\t1\n", ","), ("x;y\n1.250;1\n", ".")],
)
def test_a_mark_that_may_be_either(read, content, mark):
    with pytest.raises(DataError, match=r"(?=.*thousands separator).*decimal mark.*--decimal"):
        read(content)
    assert read(content, decimal=mark)["x"].tolist() == [1.25]


@pytest.mark.parametrize("other", ["7", "0.5", '"3,400"'])
def test_lists_between_commas_are_no_decimal_commas(read, other):
    content = f'ticked,fee\n"2,5",{other}\n"1,4",60\n3,75\n'
    with pytest.raises(DataError, match=r"'2,5' on line 2.*--decimal ','.*--text ticked"):
        read(content)
    table = read(content, text=["ticked", "fee"])
    assert table["ticked"].tolist() == ["2,5", "1,4", "3"]


def test_another_column_can_show_what_the_mark_is(read):
    assert read("x;y\n1.250;0.5\n")["x"].tolist() == [1.25]
    with pytest.raises(DataError, match="thousands separators"):
        read("x;y\n1.250;0,5\n")


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("", "it is empty"),
        ("\n,,\n", "it is empty"),
        (CLEAN + "897,1\n", r"ragged: the header has 5 cells, and line 7 \('897, 1'\) has 2"),
        (CLEAN.replace("None", "No,ne"), "ragged.* line 3 .* has 6. Put quotation marks"),
        (CLEAN + "Source: the registry\n", "line 7 .*delete it if it is a note"),
        ('a,b\n"two\nlines",1\n2\n', "ragged.* line 4"),
        (CLEAN.replace("None", '"None'), "line 3 has a quotation mark that is not closed"),
        (CLEAN + "Total,1,2,,\n", "line 7 .* a row of totals"),
        (CLEAN.replace("age", ""), "column 3 has no name on line 1, but holds '22' on line 2"),
        ("x\n1,5\n2,5\n", "ragged"),
        ("x\na\0b\n", "holds a NUL character"),
    ],
)
def test_damaged_text(read, content, fault):
    with pytest.raises(DataError, match=fault):
        read(content)


def test_row_names_are_never_a_predictor(read):
    table = read('"","y","x"\n"3",1,2\n"7",3,4\n')
    assert table.index.tolist() == [3, 7]
    assert parse_formula("y ~ .").resolve(table.columns).text == "y ~ x"
    with pytest.warns(ParityWarning, match="taken as row names"):
        assert_frame_equal(read('"y"\t"x"\n"3"\t1\t2\n"7"\t3\t4\n'), table)


def test_an_index_that_pandas_read_back_is_the_index(read):
    table = read("Unnamed: 0,y,x\n3,1,2\n7,3,4\n")
    assert (table.index.tolist(), list(table)) == ([3, 7], ["y", "x"])
    table = read(",Unnamed: 0.1,Unnamed: 0,y,x\n0,0,3,1,2\n")
    assert parse_formula("y ~ .").resolve(table.columns).text == "y ~ x"


def test_row_names_keep_their_spelling(read):
    assert read(",x\n007,1\n8,2\n").index.tolist() == ["007", "8"]


@pytest.mark.parametrize(
    ("content", "x"),
    [
        ("x,s\n1,a\n,\n\n2,b\n,\n", [1, pd.NA, 2]),
        ("x,s\n,\n1,a\n", [pd.NA, 1]),
        ('x\n1\n""\n\n2\n\n', [1, pd.NA, pd.NA, 2]),
    ],
)
def test_an_empty_row_above_data_is_a_row_of_missing_values(read, content, x):
    table = read(content)
    assert table["x"].tolist() == x
    assert table.isna().all(axis=1).tolist() == [value is pd.NA for value in x]


@pytest.mark.parametrize(
    ("cells", "mark", "expected"),
    [
        (["1.5", "-99.0", "-9.9e1"], -99, [1.5]),
        (["1", "-99"], "-99.0", [1]),
        (["1", "-99,0", "2,5"], "-99", [1, 2.5]),
        (["Gov", " ?", "?"], "?", ["Gov"]),
        (["Gov", "-99.0"], "-99", ["Gov"]),
        (["2024-01-31", "0000-00-00"], "0000-00-00", [dt.date(2024, 1, 31)]),
    ],
)
def test_a_mark_matches_by_value(read, cells, mark, expected):
    table = read("n;x\n" + "".join(f"1;{cell}\n" for cell in cells), na=mark)
    assert table["x"].dropna().tolist() == expected
    assert table.attrs["na"] == [str(mark)]


@pytest.mark.parametrize("marks", [["-99", "?"], ["declined", "declined"], ["kg", "cm"]])
def test_a_first_row_of_missing_marks_is_a_row(read, marks):
    table = read(f"a,b\n{','.join(marks)}\n1,2\n", na=marks)
    assert table.isna().to_numpy().tolist() == [[True, True], [False, False]]


def test_a_huge_cell(read, monkeypatch):
    limit = csv.field_size_limit()
    assert read(f'n,s\n1,"{"ab " * 100_000}"\n')["s"].tolist() == ["ab " * 100_000]
    assert csv.field_size_limit() == limit
    monkeypatch.setattr(text_file, "LONGEST_CELL", 200_000)
    with pytest.raises(DataError, match="line 2 starts a cell of more than 200,000 characters"):
        read(f'n,s\n1,"{"ab " * 100_000}"\n')


@pytest.mark.live_r
@pytest.mark.parametrize("columns", ["1:3", "1", "2"])
def test_what_write_table_writes(r, tmp_path, columns):
    made = """data.frame(x = c(1.5, NA), `g h` = c('a, b "c" d', "C:\\\\e"), ok = c(TRUE, FALSE),
        row.names = c("u v", "w"), check.names = FALSE)"""
    theirs = r.eval(f"d <- {made}[{columns}]; write.table(d, f); d", f=str(tmp_path / "t.txt"))
    assert_frame_equal(read_table(tmp_path / "t.txt"), theirs)


def test_a_missing_header_warns(read):
    with pytest.warns(ParityWarning, match="add a line of names"):
        read(BODY)


def test_quoted_cells_keep_their_content(read):
    table = read('a,b\r\n"x, ""y""; z",1\r\n"two\r\nlines",2\r\n')
    assert table["a"].tolist() == ['x, "y"; z', "two\nlines"]


def test_semicolons_in_a_comma_file_are_text(read):
    assert read("tags,n\na;b;c,1\nd;e;f,2\n")["tags"].tolist() == ["a;b;c", "d;e;f"]
    assert read("tags\na;b\nc\nd\n")["tags"].tolist() == ["a;b", "c", "d"]


def test_identifiers_keep_their_digits(read):
    table = read("id,zip code\n9007199254740993,00501\n", text="zip.code")
    assert table.to_csv(index=False, lineterminator="\n").endswith("9007199254740993,00501\n")


def test_header_alone(read):
    assert read("a,b\n").shape == (0, 2)


def test_doubles_are_rs(r, read):
    numerals = ["0.1", "0.105441"]
    ours = read("x\n" + "\n".join(numerals))["x"].tolist()
    assert ours == list(r.eval("as.numeric(x)", x=numerals)) != list(map(float, numerals))


SHEET = [list(TABLE), *TABLE.astype(object).replace({pd.NA: None}).to_numpy().tolist()]
SHEET[4][3] = "NA"


def test_workbook(workbook):
    assert_frame_equal(read_table(workbook(only=SHEET)), TABLE, check_exact=True)
    moved = [[], *([None, *row] for row in SHEET), [None]]
    assert_frame_equal(read_table(workbook(only=moved)), TABLE)


def test_workbook_with_numbers_typed_as_text(workbook):
    assert read_table(workbook(only=[["x"], ["7,25"], [8]]))["x"].tolist() == [7.25, 8]


def test_workbook_keeps_its_doubles_and_dates(workbook):
    rows = [["x", "day"], [0.105441, dt.date(2024, 1, 31)], [1, None]]
    table = read_table(workbook(only=rows))
    assert table["x"].tolist() == [0.105441, 1]
    assert table["day"].tolist() == [dt.date(2024, 1, 31), pd.NA]


def test_workbook_with_times_and_durations(workbook):
    rows = [
        [dt.time(9, 30), dt.timedelta(hours=1), dt.datetime(2024, 1, 31)],
        [dt.time(23, 0, 1), dt.timedelta(hours=49, seconds=1.5), dt.datetime(2024, 1, 31, 7)],
    ]
    table = read_table(workbook(only=[["time", "wait", "at"], rows[0], [], rows[1]]))
    assert table.iloc[[0, 2]].to_numpy().tolist() == rows
    assert table.iloc[1].isna().all()


def test_workbook_with_times_marked_as_utc(workbook):
    path = workbook(only=[["at"], [dt.datetime(2024, 1, 31)]])
    book = openpyxl.load_workbook(path)
    book["only"]["A2"].number_format = "yyyy-mm-dd HH:mm:ss UTC"
    book.save(path)
    assert read_table(path)["at"].tolist() == [pd.Timestamp("2024-01-31", tz="UTC")]


def test_workbook_with_a_formula_that_was_never_calculated(workbook):
    path = workbook(only=[["x", "y"], [1, 2], [3, "=A3*2"], [5, None]])
    with pytest.raises(DataError, match="formula in cell B3 has no saved value"):
        read_table(path)
    book = openpyxl.load_workbook(path)
    book["only"]["B3"], book["only"]["B4"].number_format = 6, "0.00"
    book.save(path)
    assert read_table(path)["y"].isna().tolist() == [False, False, True]


def test_workbook_with_several_sheets_and_a_title(workbook):
    path = workbook(notes=[["Read me"]], fares=[["Fares"], [], *SHEET])
    with pytest.raises(DataError, match=r"'notes', 'fares'. Choose one.*--sheet"):
        read_table(path)
    with pytest.raises(DataError, match=r"no sheet 'fare'. Did you mean 'fares'"):
        read_table(path, sheet="fare")
    with pytest.raises(DataError, match=r"like a title.*--skip 2"):
        read_table(path, sheet="fares")
    for sheet in ("fares", 3, "3"):
        assert_frame_equal(read_table(path, sheet=sheet, skip=2), TABLE)


def test_parquet(tmp_path):
    table = TABLE.assign(level=pd.Categorical(list("abbab"), ["b", "c", "a"], ordered=True))
    table.astype({"age": object}).to_parquet(tmp_path / "t.parquet")
    assert_frame_equal(read_table(tmp_path / "t.parquet"), table)


def test_rds(r, read):
    made = """serialize(connection = NULL, data.frame(
        `a b` = c(1.5, NA), i = c(NA, 2L), l = c(TRUE, NA), s = c("NA", NA), n = 1:2,
        o = ordered(c("z", NA), c("z", "a")), day = as.Date(c("2024-01-31", NA)),
        at = as.POSIXct(c("2024-01-31 10:00:00.5", NA), tz = "Europe/Oslo"),
        row.names = c("u", "v"), check.names = FALSE))"""
    expected = {
        "a b": [1.5, None],
        "i": pd.array([None, 2], "Int64"),
        "l": pd.array([True, None], "boolean"),
        "s": ["NA", None],
        "n": [1, 2],
        "o": pd.Categorical(["z", None], ["z", "a"], ordered=True),
        "day": pd.array([dt.date(2024, 1, 31), None], "date32[pyarrow]"),
        "at": pd.array(
            ["2024-01-31 10:00:00.5", None], pd.DatetimeTZDtype("us", ZoneInfo("Europe/Oslo"))
        ),
    }
    table = read(r.eval_object(made).data.tobytes(), "t.rds")
    assert_frame_equal(table, pd.DataFrame(expected, index=["u", "v"]))
    listed = r.eval_object("serialize(data.frame(x = I(list(1))), NULL)").data.tobytes()
    with pytest.raises(DataError, match="column 'x' is of the type list"):
        read(listed, "t.rds")


@pytest.mark.parametrize(
    ("name", "content", "options", "fault"),
    [
        ("t.xlsx", CLEAN, {}, "not a readable Excel workbook"),
        ("t.parquet", CLEAN, {}, "not a readable Parquet file"),
        ("t.rds", CLEAN, {}, "not written by R"),
        ("t.rds", to_bytes(strings("a")), {}, "holds no data frame"),
        ("t.xls", CLEAN, {}, "Save it as .csv or .xlsx"),
        ("t.csv.gz", CLEAN, {}, "Unpack it"),
        ("t.parquet", CLEAN, {"skip": 1}, r"skip= \(--skip\) does not apply"),
        ("t.csv", CLEAN, {"sheet": 1}, "does not apply"),
        ("t.csv", CLEAN, {"text": "twon"}, "no such column. Did you mean 'town'"),
        ("t.csv", CLEAN, {"encoding": "klingon"}, "no encoding named 'klingon'"),
        ("t.csv", CLEAN, {"skip": -1}, "skip must be a number of lines"),
        ("t.csv", CLEAN, {"skip": 99}, "nothing below the lines skipped"),
        ("t.csv", CLEAN, {"dates": "dd/mm/yyyy"}, "dates must be a format such as"),
        ("t.csv", CLEAN, {"dates": "%Y%Q"}, "dates must be a format such as"),
        ("t.rds", to_bytes(strings("a")), {"encoding": "klingon"}, "no encoding named 'klingon'"),
        ("t.csv", CLEAN, {"decimal": ";"}, "decimal must be"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_wrong_files_and_options(read, name, content, options, fault):
    with pytest.raises(ParityError, match=fault):
        read(content, name, **options)


def test_paths_that_hold_no_file(tmp_path):
    for path, fault in ((tmp_path / "no.csv", "No such file"), (tmp_path, "no Parquet files")):
        with pytest.raises(DataError, match=fault):
            read_table(path)


def test_any_text_gives_a_table_or_a_clear_error(read):
    warnings.simplefilter("ignore", ParityWarning)
    cells = st.sampled_from(
        ["", " ", "1", "2.5", "1,5", "1.000", "a", "NA", "?", '"', "T", "Total"]
    )
    lines = st.builds(str.join, st.sampled_from(",,,;\t"), st.lists(cells, max_size=4))

    @settings(max_examples=300)
    @given(st.lists(lines, max_size=6).map("\n".join) | st.binary())
    def check(content):
        try:
            table = read(content)
        except DataError as error:
            assert "table.csv" in str(error)
        else:
            assert len(table) <= len(content.splitlines())

    check()


def test_what_pandas_writes_is_read_back(read):
    words = st.text('ab ,;"\né', min_size=1).map(lambda word: f"w{word}w")
    row = st.tuples(st.integers(-(10**17), 10**17), st.integers(-9999, 9999), words)

    @settings(max_examples=50)
    @given(st.lists(row, min_size=1, max_size=6), st.sampled_from([",.", ";,", "\t."]))
    def check(rows, marks):
        table = pd.DataFrame(rows, columns=["n", "x", "s"]).assign(x=lambda t: t["x"] / 4)
        written = table.to_csv(sep=marks[0], decimal=marks[1])
        assert_frame_equal(read(written), table, check_exact=True)

    check()
