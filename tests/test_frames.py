"""Data frames pass between Python and R as Arrow files, and nothing changes silently.

Python runs with and without pyarrow. R uses the arrow package if it has it, so set ASSAY_RSCRIPT to try the other way.
"""

import pytest

from harness.client import stream

FROM_PYTHON = """
frame = pd.DataFrame({
    "count": [1, -2, 2**31 - 1],
    "seen": pd.array([1, None, 0], "Int64"),
    "mass": [0.1 + 0.2, np.nan, -np.inf],
    "alive": pd.array([True, None, False], "boolean"),
    "site é": ["NA", None, "沼 🧪\\n" * 4000],
    "dose": pd.Categorical(["high", None, "low"], ["low", "mid", "high"], ordered=True),
    "sex": pd.Categorical(["m", "f", "m"], ["m", "f"]),
    "day": [dt.date(2024, 2, 29), None, dt.date(1600, 1, 1)],
    "at": pd.to_datetime(["2024-10-27 00:30:00.000001", None, "1969-07-20 20:17:40.500000"], utc=True)
        .tz_convert("Europe/Berlin").as_unit("us"),
    "took": pd.to_timedelta(["1 day 00:00:00.25", None, "-1us"]).as_unit("us"),
}).set_axis(["g1", "g2", "g3"])
"""
FROM_R = """
frame <- data.frame(
  count = c(1L, -2L, .Machine$integer.max), seen = c(1L, NA, 0L), mass = c(0.1 + 0.2, NA, -Inf),
  alive = c(TRUE, NA, FALSE), `site é` = c("NA", NA, strrep("沼 🧪\\n", 4000)),
  dose = ordered(c("high", NA, "low"), c("low", "mid", "high")), sex = factor(c("m", "f", "m"), c("m", "f")),
  day = as.Date(c("2024-02-29", NA, "1600-01-01")),
  at = .POSIXct(c(1729989000 + 1e-6, NA, -14182939.5), "Europe/Berlin"),
  took = as.difftime(c(86400.25, NA, -1 + 0.999999), units = "secs"),
  row.names = c("g1", "g2", "g3"), check.names = FALSE
)
"""


@pytest.fixture(params=["pyarrow", "plain"])
def both(session, request):
    hiding = "import sys; sys.modules['pyarrow'] = None\n" if request.param == "plain" else ""
    session.prints(hiding + "import datetime as dt, numpy as np, pandas as pd")
    return session


def notes(session, code, language="python"):
    cell = session.run(code, language)
    assert cell["status"] == "ok", cell["error"]
    return stream(cell, "stderr")


def r_has(session, package):
    return session.prints(f"cat(requireNamespace('{package}', quietly = TRUE))", "r") == "TRUE"


def test_every_type_arrives_unchanged_in_both_directions(both):
    assert notes(both, FROM_PYTHON + "host.write_frame(frame, 'py.arrow')") == ""
    assert notes(both, FROM_R + "host$write_frame(frame, 'r.arrow')", "r") == ""
    assert notes(both, "stopifnot(identical(host$read_frame('py.arrow'), frame))", "r") == ""
    compare = "pd.testing.assert_frame_equal(host.read_frame('r.arrow'), frame, check_exact=True)"
    assert notes(both, compare) == ""
    assert notes(both, "back = host.read_frame('r.arrow'); back.iloc[0, :3] = 7") == ""


def test_the_files_are_valid_for_arrow_itself(both):
    import pyarrow.feather

    both.prints(FROM_PYTHON + "host.write_frame(frame, 'py.arrow')")
    both.prints(FROM_R + "host$write_frame(frame, 'r.arrow')", "r")
    from_python, from_r = (pyarrow.feather.read_table(both.workspace / name) for name in ("py.arrow", "r.arrow"))
    from_r.validate(full=True)
    assert from_python.equals(from_r) and str(from_r.schema.field("at").type) == "timestamp[us, tz=Europe/Berlin]"


def test_empty_tables_repeated_names_and_kept_rows_pass(both):
    code = "host$write_frame(frame[0, ], 'none.arrow'); host$write_frame(iris[c(9, 2), c(1, 1, 5)], 'some.arrow')\n"
    both.prints(
        FROM_R + code + "host$write_frame(data.frame(a = 1, a = factor(NA), check.names = FALSE), 'a.arrow')", "r"
    )
    both.prints("for name in ('none', 'some', 'a'): host.write_frame(host.read_frame(f'{name}.arrow'), name)")
    checks = """
    stopifnot(identical(host$read_frame('some'), iris[c(9, 2), c(1, 1, 5)]))
    stopifnot(identical(host$read_frame('a'), data.frame(a = 1, a = factor(NA), check.names = FALSE)))
    none <- host$read_frame('none')
    cat(dim(none), levels(none$dose), class(none$count), attr(none$at, 'tzone'))"""
    assert both.prints(checks, "r") == "0 10 low mid high integer Europe/Berlin"


def test_what_r_must_change_is_named(both):
    code = """
frame = pd.DataFrame({
    "least": [-2**31, 1], "naive": pd.to_datetime(["2024-07-01 12:00", None]),
    "fine": pd.to_datetime([1_700_000_000_000_000_001, 0], utc=True),
    "india": pd.to_datetime(["2024-01-01T12:00+05:30"] * 2), "west": pd.to_datetime(["2024-01-01T12:00-03:00"] * 2),
    "bins": pd.cut([1, 3], [0, 2, 4]), 7: 0,
}, index=pd.Index(["a", "b"], name="gene"))
host.write_frame(frame, "t.arrow")"""
    written = notes(both, code)
    assert all(word in written for word in ("'gene'", "'bins'", "names became text"))
    read = notes(both, "Sys.setenv(TZ = 'Asia/Tokyo'); t <- host$read_frame('t.arrow')", "r")
    assert [name for name in ("least", "naive", "fine", "india", "west") if f"'{name}'" not in read] == ["west"]
    shown = "cat(t$gene[1], t$least[1], format(t$naive[1]), format(t$india[1]), format(t$west[1]), levels(t$bins)[1])"
    assert both.prints(shown, "r") == "a -2147483648 2024-07-01 12:00:00 2024-01-01 06:30:00 2024-01-01 12:00:00 (0, 2]"


def test_what_python_must_change_is_named(both):
    code = """
    t <- data.frame(odd = c(NaN, NA), level = addNA(c("a", NA)), half = .Date(c(0.5, 1)), tiny = .POSIXct(1e-8, "UTC"))
    t$scaled <- scale(1:2)
    t$weeks <- as.difftime(1:2, units = "weeks")
    host$write_frame(t, "t.arrow")"""
    written = notes(both, code, "r")
    assert [name for name in ("level", "half", "tiny", "scaled", "weeks") if f"'{name}'" not in written] == ["weeks"]
    assert "'odd' has NaN" in notes(both, "t = host.read_frame('t.arrow')")
    assert both.prints("print(t.weeks[1].days, t.level.isna().tolist())") == "14 [False, True]"


def test_large_integers_stay_exact_or_are_refused(both):
    both.prints("ids = pd.DataFrame({'id': pd.array([2**53 + 1, None, -2**63 + 1, 2**31], 'Int64')})")
    both.prints("host.write_frame(ids, 'ids.arrow')")
    cell = both.run("host$write_frame(host$read_frame('ids.arrow'), 'back.arrow')", "r")
    if r_has(both, "bit64"):
        assert "integer64" in stream(cell, "stderr")
        both.prints("pd.testing.assert_frame_equal(host.read_frame('back.arrow'), ids, check_exact=True)")
    else:
        assert "bit64" in cell["error"]


def test_what_cannot_pass_is_refused_and_the_old_file_stays(both):
    both.put({"t.arrow": "earlier"})
    mixed_times = ("[dt.date(2020, 1, 1), dt.datetime(2020, 1, 1, 5)]", "[dt.datetime.now(), pd.Timestamp.now('UTC')]")
    for values in (*mixed_times, "[1, 'a']", "[1j, 2j]", "[2**64, 1]", "pd.period_range('2020', periods=2, freq='Y')"):
        assert "'bad'" in both.run(f"host.write_frame(pd.DataFrame({{'bad': {values}}}), 't.arrow')")["error"]
    for values in ("1i", "I(matrix(1:2, 1))", ".Date(Inf)", "rawToChar(as.raw(255))"):
        assert "'bad'" in both.run(f"host$write_frame(data.frame(bad = {values}), 't.arrow')", "r")["error"]
    assert "not a list" in both.run("host.write_frame([], 't.arrow')")["error"]
    assert (both.workspace / "t.arrow").read_text() == "earlier"
    assert "not a whole Arrow file" in both.run("host.read_frame('t.arrow')")["error"]
    assert "not a whole Arrow file" in both.run("host$read_frame('t.arrow')", "r")["error"]
    both.prints("host.write_frame(pd.DataFrame({'bad': ['a\\0b']}), 't.arrow')")
    assert "'bad'" in both.run("host$read_frame('t.arrow')", "r")["error"]


def test_nested_columns_and_compressed_files_need_arrow(session):
    code = """
import pandas as pd, pyarrow as pa
host.write_frame(pd.DataFrame({'genes': [['a', 'b'], []]}), 'nested.arrow')
host.write_frame(pa.table({'small': pa.array([1, None], pa.int8())}), 'table.arrow')
pd.DataFrame({'x': pd.array([1, 2], 'int8'), 'y': ['a', None]}).to_feather('packed.arrow', compression='lz4')"""
    session.prints(code)
    assert session.prints("cat(host$read_frame('table.arrow')$small)", "r") == "1 NA"
    assert session.prints("print(host.read_frame('packed.arrow').x.tolist())") == "[1, 2]"
    nested = session.run("t <- host$read_frame('nested.arrow'); host$write_frame(t, 'back.arrow')", "r")
    packed = session.run("cat(unlist(host$read_frame('packed.arrow')))", "r")
    if r_has(session, "arrow"):
        assert "'genes'" in stream(nested, "stderr") and stream(packed) == "1 2 a NA"
        assert session.prints("print(host.read_frame('back.arrow').genes.tolist())") == "[['a', 'b'], []]"
    else:
        assert "'genes' can be read only with the arrow package" in nested["error"]
        assert "only with the arrow package" in packed["error"]


def test_a_result_made_in_both_languages_is_reproduced(session):
    session.put({"raw.csv": "mass\n1.5\n2.5\n"})
    first = session.run("import pandas as pd\nhost.write_frame(pd.read_csv('raw.csv'), 'birds.arrow')")
    second = session.run("writeLines(format(mean(host$read_frame('birds.arrow')$mass)), 'mean.txt')", "r")
    reproduction = session.call("reproduce", path="mean.txt")
    assert (reproduction["verdict"], reproduction["cell_ids"]) == ("identical", [first["cell_id"], second["cell_id"]])
