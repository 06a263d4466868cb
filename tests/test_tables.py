"""Table files: how they are read, paged, sorted and summarised, and what the model is told of them."""

import datetime
import gzip
import io
import json
import random
import subprocess
import zipfile
from decimal import Decimal

import pandas as pd
import pytest

from harness.client import BINARY, PATIENCE_S, app_environment, refused, until
from harness.fakes import call, tool_results

CLEAN = "id,site,mass\n007,Évry côte,1.50\n012,Graz,-2.25\n100,Porto,30.5\n"
HEADER, *LINES = CLEAN.splitlines(keepends=True)
BODY = "".join(LINES)
ROWS = [line.strip().split(",") for line in LINES]
FRAME = pd.DataFrame(ROWS, columns=["id", "site", "mass"]).astype({"mass": float})


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def workbook(engine="openpyxl"):
    def write(buffer):
        with pd.ExcelWriter(buffer, engine=engine) as book:
            pd.DataFrame().to_excel(book, sheet_name="Blank")
            pd.DataFrame({"Read me": ["Masses are dry"]}).to_excel(book, sheet_name="Cover", index=False)
            pd.DataFrame([["Field trip"]]).to_excel(book, sheet_name="Run 1", index=False, header=False, startcol=1)
            FRAME.to_excel(book, sheet_name="Run 1", index=False, startrow=3, startcol=1)
            days = {"day": [datetime.date(2024, 2, 29)], "ok": [True], "sum": [0.1 + 0.2]}
            pd.DataFrame(days).to_excel(book, sheet_name="Days", index=False)

    return saved(write)


# The same table each time: its bytes, and words of the note that it earns.
SAVED = {
    "bom": (CLEAN.encode("utf-8-sig"), ""),
    "bare_cr": (CLEAN.replace("\n", "\r").encode(), ""),
    "padded": (CLEAN.replace(",", ", ").encode(), ""),
    "european": (CLEAN.replace(",", ";").replace(".", ",").encode("cp1252"), "decimal mark is a comma"),
    "utf16": (CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"), "UTF-16"),
    "sep_line": (("sep=|\n" + CLEAN.replace(",", "|")).encode(), "Skipped 1 line"),
    "gzip": (gzip.compress(CLEAN.encode()), "gzip"),
    "titles": (("Field trip,,\nBy:,lab 4,\n,,\n" + CLEAN).encode(), "Field trip"),
    "settings": (("".join(f"Gain {n},{n}\n" for n in range(30)) + "\n" + CLEAN).encode(), "Skipped 31 lines"),
    "comments": (("# a, b; c\n" * 500 + HEADER + LINES[0] + "# paused\n" + "".join(LINES[1:])).encode(), "1 comment"),
    "commented_header": (("# made by a script\n# " + CLEAN).encode(), "Skipped 1 line"),
    "groups": (("Trip,,\n\nWhere,,What\n" + CLEAN).encode(), "Skipped 3 lines"),
    "units": ((HEADER + ",,mg\n" + BODY).encode(), "units"),
    "blank_rows": ((HEADER + "\n,,\n".join(LINES) + ",,\n").encode(), "blank rows"),
    "many_blank_rows": ((CLEAN + ",,\n" * 50).encode(), "50 blank rows"),
    "trailing": (CLEAN.replace("\n", ",\n").encode(), "Dropped"),
    "trailing_in_rows": ((HEADER + BODY.replace("\n", ",\n")).encode(), "Dropped"),
    "footer": ((CLEAN + "\nExported by the balance\n").encode(), "below the table"),
    "joined": ((HEADER + LINES[0] + HEADER + "".join(LINES[1:])).encode(), "repeated header"),
    "fenced": (f"```csv\n{CLEAN}```\n".encode(), "Skipped"),
    "aligned": (CLEAN.replace(",", "    ").encode(), "Spaces"),
    "quoted": (CLEAN.replace("Évry côte", '"Évry côte"').replace(",", " ").encode(), "Spaces"),
    "xlsx": (workbook(), "Field trip"),
    "ods": (workbook("odf"), "Field trip"),
    "json_lines": (FRAME.to_json(orient="records", lines=True).encode(), ""),
    "parquet": (saved(FRAME.to_parquet), ""),
}


def preview(session, content, **params):
    (session.workspace / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return session.call("preview_table", path="t.csv", **params)


def names(table):
    return [column["name"] for column in table["columns"]]


def types(table):
    return [column["type"] for column in table["columns"]]


def read_by_pandas(session, path="t.csv"):
    """Runs the call that the model is given."""
    code = f"import pandas as pd\nprint(eval(host.preview_table({path!r})['pandas']).to_json(orient='split'))"
    return json.loads(session.prints(code))


@pytest.mark.parametrize("kind", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(session, kind):
    content, note = SAVED[kind]
    table = preview(session, content)
    assert (names(table), types(table), table["row_count"]) == (list(FRAME), ["text", "text", "number"], 3)
    assert [[*row[:2], float(row[2].replace(",", "."))] for row in table["rows"]] == FRAME.values.tolist()
    assert note in " ".join(table["notes"])
    assert session.call("preview_table", path="t.csv", offset=2)["rows"] == table["rows"][2:]
    by_mass = session.call("preview_table", path="t.csv", sort={"column": 2, "descending": True})
    assert [row[0] for row in by_mass["rows"]] == ["100", "007", "012"]


def test_the_call_that_the_model_is_given_reads_each_kind(session):
    for kind, (content, _) in SAVED.items():
        (session.workspace / kind).write_bytes(content)
        frame = read_by_pandas(session, kind)
        assert (frame["columns"], frame["data"]) == (list(FRAME), FRAME.values.tolist()), kind


LONG = "9007199254740993"
# The text; the names, the last row and words of a note; the last row in pandas.
SHAPES = [
    ("1,2.5\n2,3.5\n", ["column_1", "column_2"], ["2", "3.5"], "not as a header", [2, 3.5]),
    ("land,2019,2020\nAT,5,7\nPT,6,8\n", ["land", "2019", "2020"], ["PT", "6", "8"], "", ["PT", 6, 8]),
    ('"n" "s"\n"a" 1 "x"\n"b" 2 "an \\"old\\" one"\n', ["", "n", "s"], ["b", "2", 'an "old" one'], "row names", None),
    ("a,b\n1,2\n3\n4,5\n6,7,8\n", ["a", "b", ""], ["6", "7", "8"], "first on line 5", [6, 7, 8]),
    ('a,b\r\n1,"x,\n\n""y"""\r\n', ["a", "b"], ["1", 'x,\n\n"y"'], "", [1, 'x,\n\n"y"']),
    ('a\tb\n1\t"5 prime\n2\tx\n', ["a", "b"], ["2", "x"], "never closed", [2, "x"]),
    ("mass\n1,5\n2,25\n", ["mass"], ["2,25"], "decimal mark", [2.25]),
    ("Date,2024-01-01\nRoom,B\n\nt,v\n1,2\n2,3\n", ["t", "v"], ["2", "3"], "Skipped 3 lines", [2, 3]),
    ('"x"\n"a" 1\n"b" 2\n', ["", "x"], ["b", "2"], "row names", [2]),
    ('a, b\n1, "x,y\nz,w,\nv,u"\n', ["a", "b"], ["1", "x,y\nz,w,\nv,u"], "", [1, "x,y\nz,w,\nv,u"]),
    ('{"a": 1.5}\n{"a": NaN, "b": "a NaN"}\n', ["a", "b"], ["NaN", "a NaN"], "", [None, "a NaN"]),
    ("name\nPlot 1\nPlot 2\n", ["name"], ["Plot 2"], "", ["Plot 2"]),
    ('a,n\nx,"1,200"\ny,"3,400"\n', ["a", "n"], ["y", "3,400"], "thousands", ["y", "3,400"]),
    ("a;b\n0.5;1,5\n2.5;2,5\n", ["a", "b"], ["2.5", "2,5"], "", [2.5, 2.5]),
    (f"drug,id\nX,\nNone,{LONG}\n", ["drug", "id"], ["None", LONG], "", ["None", LONG]),
    ("##v4\n#CHROM\tPOS\nchr1\t5\n", ["#CHROM", "POS"], ["chr1", "5"], "Skipped 1 line", ["chr1", 5]),
    ("colour,n\n#ff0000,1\n#00ff00,2\n", ["colour", "n"], ["#00ff00", "2"], "", ["#00ff00", 2]),
    ("a,n\nx,1\ny,2\nTotal,3\n", ["a", "n"], ["Total", "3"], "sum up", ["Total", 3]),
    ("a,n\nx,1\ny,2\nz,<LOD\n", ["a", "n"], ["z", "<LOD"], '"<LOD" on line 4', ["z", "<LOD"]),
    (b"a,n\n" + b"x,1\n" * 20_000 + b"5 \xb5g,2\n", ["a", "n"], ["5 µg", "2"], "windows-1252", ["5 µg", 2]),
]


def test_odd_shapes_are_read_and_named(session):
    for content, columns, last, note, in_pandas in SHAPES:
        table = preview(session, content)
        rows = session.call("preview_table", path="t.csv", offset=table["row_count"] - 1)["rows"]
        assert (names(table), rows) == (columns, [last])
        assert note in " ".join(table["notes"]), content
        assert read_by_pandas(session)["data"][-1] == (in_pandas or [2, last[-1]]), content


def test_the_call_keeps_the_numbers_of_many_joined_files(session):
    preview(session, "".join(f"# run {n}\nid,x,n\nid,{n}.5,{n}\n\n" for n in range(30)))
    assert read_by_pandas(session)["data"] == [["id", n + 0.5, n] for n in range(30)]


def test_the_call_reads_a_large_joined_file_up_to_its_cut(session):
    preview(session, ("id,x\n" + f"1,{'a' * 10_000}\n" * 300) * 25 + '3,"cut')
    until(lambda: "Only the first" in " ".join(session.call("preview_table", path="t.csv")["notes"]), "the count")
    code = "import pandas as pd\nd = eval(host.preview_table('t.csv')['pandas'])\nprint(len(d), d.id.sum())"
    assert session.prints(code) == "7500 7500"


def test_the_call_loses_no_value_that_the_viewer_shows(session):
    for word in ("null", "N/A", "<NA>", "-nan", "1.#IND"):
        preview(session, f"gene,allele,n\na,wt,1\nb,{word},NA\n")
        assert read_by_pandas(session)["data"][-1] == ["b", word, None]
    preview(session, "##gff-version 3\n" + "".join(f"1\tgene\t{n}\tcolor=#ff0000\n###\n" for n in range(30)))
    assert read_by_pandas(session)["data"] == [[1, "gene", n, "color=#ff0000"] for n in range(30)]
    for content, check in [
        (f'{{"id": {LONG}, "p": 0.00000000000000001234}}\n{{"p": 0.3}}\n', f"d.id[0] == '{LONG}'"),
        ('{"p": 0.00000000000000001234}\n{"p": 0.3}\n', "list(d.p) == [1.234e-17, 0.3]"),
        ('{"p": 1e-320}\n{"p": 0.5}\n', "d.p[0] > 0"),
        ('{"p": [0.5, 1e-320]}\n{"p": [0.5]}\n', "d.p[0][1] > 0"),
    ]:
        preview(session, content)
        assert session.prints(f"d = eval(host.preview_table('t.csv')['pandas'])\nprint({check})") == "True"


def test_a_point_that_may_group_thousands_gets_a_note(session):
    def is_noted(content):
        return "ambiguous" in " ".join(preview(session, content)["notes"])

    counts = "Well;Count\nA1;1.200\nA2;950\n"
    assert is_noted(counts)
    assert not is_noted(counts + "A3;0.5\n") and not is_noted(counts.replace(";", ","))


def test_a_series_of_doses_or_times_is_a_header(session):
    for content, has_header in [
        ("gene,0,2,4,8\na,12,9,30,7\nb,5,5,1,0\nc,80,95,60,71\n", True),
        ("compound,0.1,1,10\nA,95.2,80.1,20.3\nB,91.2,70.4,10.9\nC,99.0,60.2,5.5\n", True),
        ("gene,0,1,3,6,24\na,12,9,30,7,1\nb,5,5,1,0,2\nc,80,95,60,71,3\n", True),
        ("a,3,7,20\nb,9,2,5\nc,8,8,1\nd,6,4,7\n", False),
        ("chr1\t0\t50\t100\nchr1\t50\t100\t7\nchr1\t100\t150\t9\nchr1\t150\t200\t4\n", False),
        ("1,2,3\n4,5,6\n7,8,9\n10,11,12\n", False),
    ]:
        assert preview(session, content)["row_count"] == content.count("\n") - has_header, content


def test_a_first_row_of_failed_readings_is_not_taken_for_units(session):
    for word in ("Undetermined", "OVRFLW", "No Ct", "n.d."):
        assert preview(session, f"a,b\n{word},{word}\n21.2,22.3\n23.1,24.0\n")["rows"][0] == [word, word]


def test_types_are_judged_on_every_row(session):
    rows = "1,1,1,2024-02-29,true,\nNA,#N/A,NaN,,,\n" * 2000 + "2,1e-3,007,2024-12-31,FALSE,\n"
    assert types(preview(session, "a,b,c,d,e,f\n" + rows)) == ["integer", "number", "text", "date", "boolean", "text"]


def test_a_workbook_has_sheets(session):
    table = preview(session, workbook(), sheet="Days")
    assert (table["sheets"], table["rows"]) == (["Blank", "Cover", "Run 1", "Days"], [["2024-02-29", "TRUE", "0.3"]])
    assert preview(session, workbook(), sheet="Blank")["row_count"] == 0
    with refused("not_found", "Run 1"):
        preview(session, workbook(), sheet="Run 2")


def archive(name, megabytes):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as made, made.open(name, "w") as part:
            for _ in range(megabytes):
                part.write(bytes(1 << 20))

    return saved(write)


def test_a_file_that_cannot_be_read_is_refused_with_the_cause(session):
    for content, kind, words in [
        (b"", "invalid", "empty"),
        (b"\n \n", "invalid", "empty"),
        ('a,b\n1,2\n3,"cut\n4,5\n', "invalid", "line 3 is never closed"),
        (workbook()[:2000], "invalid", "damaged"),
        (gzip.compress(CLEAN.encode())[:-12], "invalid", "damaged"),
        (SAVED["parquet"][0][:-20], "invalid", "damaged"),
        ('{"a": 1}\n{"a": ', "invalid", "line 2 is cut short"),
        ('# run 4\n{"a": 1, "b": 2}\n', "invalid", "line 1 is not one JSON object"),
        ("<!DOCTYPE html><p>Sign in", "invalid", "web page"),
        (archive("photo.jpg", 1), "invalid", "not a workbook"),
        (archive("xl/workbook.xml", 513), "limit", "512 MiB"),
        ("a," * 100_001, "limit", "columns"),
        ("a" * (9 << 20), "limit", "8 MiB"),
    ]:
        with refused(kind, words):
            preview(session, content)


def test_numbers_sort_exactly_with_missing_ones_last(session):
    chance = random.Random(1)
    values = [str(sign * (2**62 + step)) for sign in (1, -1) for step in range(4)] + ["0", "Inf", "-Inf", ".5"]
    values += [f"{chance.randint(-999, 999)}.{chance.randint(0, 99)}e{chance.randint(-3, 3)}" for _ in range(200)]
    chance.shuffle(values)
    text = "v\nNA\n" + "\n".join(values)
    for descending in (False, True):
        rows = preview(session, text, limit=500, sort={"column": 0, "descending": descending})["rows"]
        assert [value for (value,) in rows] == [*sorted(values, key=Decimal, reverse=descending), "NA"]


def test_filters_and_search(session):
    def kept(test, value="", column=1, **params):
        filters = [{"column": column, "test": test, "value": value}]
        table = preview(session, "site,n\nÉvry,9\nGraz,10\nPorto,NA\nGraz,11\n", filters=filters, **params)
        assert table["row_count"] == len(table["rows"])
        return [row[1] for row in table["rows"]]

    assert (kept("at_least", "10"), kept("at_most", "9.5"), kept("equals", "1e1")) == (["10", "11"], ["9"], ["10"])
    assert (kept("missing"), kept("differs", "graz", 0), kept("contains", "éV", 0)) == (["NA"], ["9", "NA"], ["9"])
    assert (kept("present", search="GRAZ"), kept("present", search="z1")) == (["10", "11"], [])
    with refused("invalid", "cannot be compared"):
        kept("at_least", "many")
    with refused("invalid", "2 columns"):
        kept("missing", column=2)


def test_a_summary(session):
    preview(session, "n;site\n1,0;a\n2,0;b\n6,0;b\nNA;\n")
    summary = session.call("summarise_table", path="t.csv")
    number, site = summary["columns"]
    assert (summary["rows"], summary["is_whole"]) == (4, True)
    assert [number[key] for key in ("missing", "distinct", "min", "max", "mean")] == [1, 3, "1,0", "6,0", 3]
    assert number["sd"] == pytest.approx(7**0.5)
    assert [bar["count"] for bar in number["histogram"]] == [1, 0, 1, *[0] * 8, 1]
    assert site["histogram"] == [{"label": "b", "count": 2}, {"label": "a", "count": 1}]


def test_a_large_file_shows_before_it_is_counted(session):
    count = 70_000
    rows = "".join(f"{n},{'x' * 1000}\n" for n in range(count - 1))
    first = preview(session, f"n,text\n{rows}-0.5,last\n", limit=2)
    assert (first["row_count"], types(first)[0], first["rows"][1][0]) == (None, "integer", "1")
    (event,) = until(lambda: session.events("table_counted"), "the count")
    assert (event["path"], event["row_count"]) == ("t.csv", count)
    last = session.call("preview_table", path="t.csv", offset=count - 2)
    assert (last["row_count"], types(last)[0]) == (count, "number")
    assert [row[0] for row in last["rows"]] == [str(count - 2), "-0.5"]
    least = session.call("preview_table", path="t.csv", limit=1, sort={"column": 0, "descending": False})
    assert least["rows"] == [["-0.5", "last"]]


def test_the_model_is_told_of_a_table_and_of_the_users_corrections(session, model):
    guessed = preview(session, "1;2\n007;0,5\n008;1,5\n")
    model.says("Seen.", call("preview_table", path="./t.csv"), call("save_artifact", path="gone.csv"), "Seen.")
    session.ask("Look")
    assert 'pd.read_csv("t.csv", sep=";"' in model.heard(0).replace('\\"', '"')

    session.call("set_reading", path="t.csv", reading={"skip": 1, "has_header": False})
    session.ask("Look again")
    assert "corrected" in model.heard(1) and "skiprows=1" in model.heard(1)
    shown, missing = tool_results(model.requests[-1])
    assert '2 rows, 2 columns: "column_1" text, "column_2" number' in shown and '["007","0,5"]' in shown
    assert "no such file" in missing
    assert read_by_pandas(session)["data"] == [["007", 0.5], ["008", 1.5]]

    with refused("invalid", "not an encoding"):
        session.call("set_reading", path="t.csv", reading={"encoding": "runes"})
    session.call("set_reading", path="t.csv", reading={})
    assert session.call("preview_table", path="t.csv") == guessed


def test_assay_table_needs_no_data_folder(tmp_path):
    def run(name):
        command, env = [BINARY, "table", tmp_path / name], app_environment(tmp_path / "unused")
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=PATIENCE_S)

    (tmp_path / "t.csv").write_bytes(CLEAN.encode())
    assert json.loads(run("t.csv").stdout)["rows"] == ROWS
    assert run("gone.csv").returncode == 1
    assert not (tmp_path / "unused").exists()
