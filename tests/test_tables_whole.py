"""What is said of a table holds for its late rows too."""

import gzip

import pytest

from harness.fakes import call, tool_results


def test_the_commonest_values_are_found_after_many_rare_ones(session):
    rows = [f"gene{number}" for number in range(25_000)] + ["unmapped", "unmapped", "control"] * 500
    session.put({"reads.csv": "name,n\n" + "".join(f"{name},1\n" for name in rows)})
    names = session.call("summarise_table", path="reads.csv")["columns"][0]
    assert names["distinct"] is None
    assert names["histogram"][:2] == [{"label": "unmapped", "count": 1000}, {"label": "control", "count": 500}]


@pytest.mark.parametrize("mebibytes", [5, 65])
def test_the_model_gets_no_pandas_call_that_fits_only_the_first_rows(session, model, mebibytes):
    line = f"123,{'x' * 1019}\n"
    session.put({"samples.csv": "code,remark\n" + line * (mebibytes << 10) + "007,last\n"})
    model.says(call("preview_table", path="samples.csv"), "Done.")
    session.ask("What is in it?")
    assert "pd.read_csv" not in model.heard(0) and "get its pandas call" in model.heard(0)
    assert 'dtype={"code": str}' in tool_results(model.requests[1])[0]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_one_extreme_number_in_json_lines_changes_no_other(session, pack):
    lines = f'{{"p": 1e-320, "id": {2**70}, "s": "µ, \\"a\\""}}\r\n\r\n{{"p": 0.00000000000000001234, "s": "007"}}\r\n'
    (session.workspace / "hits.jsonl").write_bytes(pack(lines.encode()))
    code = "import pandas as pd\nd = eval(host.preview_table('hits.jsonl')['pandas'])\nprint(list(d.p), d.id[0], *d.s)"
    assert session.prints(code) == f'[1e-320, 1.234e-17] {2**70} µ, "a" 007'
