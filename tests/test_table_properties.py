"""Seeded random tables come back as they were written, and no bytes bring the reader down."""

import csv
import io
import random

from harness.client import Refused

PIECES = ["a", "Zz", "é", "数据", "7", ",", ";", "\t", '"', "'", " ", "\n", "|", "\\", "-", "."]


def written(chance):
    width = chance.randint(2, 6)

    def text():
        return f"x{''.join(chance.choices(PIECES, k=chance.randint(0, 5)))}y"

    rows = [[str(number), *(text() for _ in range(width - 1))] for number in range(chance.randint(3, 30))]
    file, separator = io.StringIO(), chance.choice(",;\t")
    quoting, ending = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), chance.choice(["\n", "\r\n"])
    writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator=ending)
    writer.writerows([[f"column_{number}" for number in range(width)], *rows])
    return rows, file.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))


def test_a_written_table_is_read_back_cell_for_cell(session):
    for seed in range(150):
        rows, content = written(random.Random(seed))
        (session.workspace / f"{seed}.csv").write_bytes(content)
        table = session.call("preview_table", path=f"{seed}.csv")
        assert (table["rows"], table["row_count"]) == (rows, len(rows)), f"seed {seed}"


def test_a_mangled_table_gives_even_rows_or_a_plain_refusal(session):
    for seed in range(150):
        chance = random.Random(seed)
        content = bytearray(written(chance)[1])
        for _ in range(chance.randint(1, 8)):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.randint(0, 9)] = chance.choice([b'"', b"\r", b"\n", b"", chance.randbytes(3)])
        (session.workspace / f"{seed}.csv").write_bytes(content)
        try:
            table = session.call("preview_table", path=f"{seed}.csv")
        except Refused as refusal:
            assert refusal.kind == "invalid", f"seed {seed}: {refusal}"
        else:
            assert {len(row) for row in table["rows"]} <= {len(table["columns"])}, f"seed {seed}"
