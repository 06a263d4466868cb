"""What the viewers get from the backend: text in any encoding, and TIFFs with their true values."""

import base64
import gzip
import io
import struct

import numpy as np
import pytest
from PIL import Image

from harness.client import refused

CHINESE = "# 实验记录\n\n样品在室温下保存，结果见下表。\n"
JAPANESE = "# 実験ノート\n\n試料は室温で保存した。\n"
FORMATS = {"u": 1, "i": 2, "f": 3}


def viewed(session, data, name="file.md", **more):
    (session.workspace / name).write_bytes(data)
    return session.call("view_text", path=name, **more)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CHINESE, "gbk"),
        (JAPANESE, "shift_jis"),
        ('{"データ": "サンプル"}\n', "shift_jis"),
        ("# 실험 기록\n\n시료는 실온에서 보관하였다.\n", "euc_kr"),
        (CHINESE, "utf-16"),
        (CHINESE, "utf-8-sig"),
        (">5 µM\n", "utf-16-be"),
        (">5 µM at 37 °C\n", "cp1252"),
        ('<!doctype html><meta charset="gbk"><p>表</p>\n', "gbk"),
        ('<html><META http-equiv="Content-Type" content="text/html; charset=Shift_JIS">表\n', "shift_jis"),
    ],
)
def test_viewers_and_the_editor_decode_alike(session, text, encoding):
    data = text.replace("\n", "\r\n").encode(encoding)
    assert viewed(session, data)["text"] == session.call("read_text", path="file.md")["text"] == text
    assert viewed(session, gzip.compress(data), "file.md.gz")["text"] == text


def test_a_page_that_was_converted_to_utf8_is_not_read_by_its_old_declaration(session):
    page = '<meta charset="gbk"><p>水</p>'
    assert viewed(session, page.encode())["text"] == page


def test_every_member_of_a_gzip_file_is_read_up_to_the_limit(session):
    blocks = gzip.compress(b">a\nACGT\n") + gzip.compress(">µ\nTTTT\n".encode())
    assert viewed(session, blocks) == {"text": ">a\nACGT\n>µ\nTTTT\n", "encoding": "UTF-8", "is_cut": False}
    assert viewed(session, blocks, limit=10) == {"text": ">a\nACGT\n>", "encoding": "UTF-8", "is_cut": True}
    assert viewed(session, blocks[:-4])["is_cut"]


def test_what_is_not_text_is_refused_with_the_cause(session):
    packed = gzip.compress(b"ACGT" * 100)
    for data, cause in [(packed[:8], "damaged"), (packed[:-8] + bytes(8), "damaged"), (b"\x89PNG\r\n", "PNG image")]:
        with refused("invalid", cause):
            viewed(session, data)
    with refused("limit", "32 MiB"):
        viewed(session, b"text", limit=33 << 20)


def tiff(data, width, bits, kind="u", order="<", **tags):
    """One row of pixels. Other tags are given by number, as `t262=[0]`."""
    numbers = {256: [width], 257: [1], 258: [bits], 262: [1], 273: [8], 279: [len(data)], 339: [FORMATS[kind]]}
    numbers |= {int(name[1:]): value for name, value in tags.items()}
    data += bytes(len(data) % 2)
    entries = [struct.pack(f"{order}HHI2H", tag, 3, len(v), *[*v, 0][:2]) for tag, v in sorted(numbers.items())]
    head = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(data))
    return head + data + struct.pack(f"{order}H", len(entries)) + b"".join(entries) + bytes(4)


def row(values, dtype, **tags):
    array = np.array(values, dtype)
    return tiff(array.tobytes(), len(values), 8 * array.itemsize, array.dtype.kind, dtype[0], **tags)


def pixels(png):
    return np.array(Image.open(io.BytesIO(png)).convert("RGBA"))


@pytest.fixture
def drawn(session, tmp_path):
    """The viewer's pixels, once a saved PNG has been found to have the same; the reply; and the save's notes."""

    def draw(data):
        (session.workspace / "cells.tif").write_bytes(data)
        reply = session.call("draw_tiff", path="cells.tif")
        shown = pixels(base64.b64decode(reply["base64"]))
        path = tmp_path / "saved.png"
        saved = session.call("export_figure", figure={"path": "cells.tif"}, path=str(path), format="png")
        assert np.array_equal(pixels(path.read_bytes()), shown)
        return shown, reply, " ".join(saved["notes"])

    return draw


@pytest.mark.parametrize(
    ("data", "span"),
    [
        (row([-1000, 0, 4000], "<i2"), (-1000, 4000)),
        (row([-1000, 0, 4000], ">i2"), (-1000, 4000)),
        (row([-25, 0, 100], "<i1"), (-25, 100)),
        (row([-100_000, 0, 400_000], "<i4"), (-100_000, 400_000)),
        (row([0, 819, 4095], "<u2"), (0, 4095)),
        (row([-0.5, 0, 2], "<f4"), (-0.5, 2)),
        (row([-0.5, 0, 2], ">f8"), (-0.5, 2)),
        (row([4095, 3276, 0], ">u2", t262=[0]), (0, 4095)),
        (tiff(bytes.fromhex("000333fff0"), 3, 12), (0, 4095)),
    ],
    ids=["int16", "big-endian", "int8", "int32", "12 bits in 16", "float", "double", "white is zero", "packed"],
)
def test_a_tiff_runs_from_its_least_value_to_its_greatest(drawn, data, span):
    shown, reply, notes = drawn(data)
    assert shown[0].tolist() == [[0, 0, 0, 255], [51, 51, 51, 255], [255, 255, 255, 255]]
    assert (reply["stretch"]["least"], reply["stretch"]["most"]) == span
    assert f"from {span[0]} to {span[1]}" in notes


def test_alpha_and_missing_values_do_not_set_the_range(drawn):
    with_alpha = tiff(struct.pack("<4H", 100, 65535, 200, 65535), 2, 16, t258=[16, 16], t277=[2], t338=[2], t339=[1, 1])
    assert drawn(with_alpha)[0][0].tolist() == [[0, 0, 0, 255], [255, 255, 255, 255]]
    file = io.BytesIO()
    Image.fromarray(np.array([[-9999, np.nan, 10, 12, 20]], "f4")).save(file, "TIFF", tiffinfo={42113: "-9999"})
    assert drawn(file.getvalue())[0][0, :, 0].tolist() == [0, 0, 0, 51, 255]


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("P", {"compression": "tiff_lzw"}),
        ("P", {"big_tiff": True}),
        ("1", {"compression": "group4"}),
        ("L", {"compression": "packbits"}),
        ("LA", {}),
        ("RGBA", {"compression": "tiff_adobe_deflate"}),
        ("CMYK", {}),
    ],
)
def test_a_tiff_of_8_bits_or_fewer_keeps_its_colours(drawn, mode, options):
    image = Image.fromarray(np.random.default_rng(1).integers(40, 200, (9, 13, 4), "u1")).convert(mode)
    if mode == "P":
        image = image.convert("RGB").convert("P")
    file = io.BytesIO()
    image.save(file, "TIFF", **options)
    shown, reply, _ = drawn(file.getvalue())
    assert np.abs(shown.astype(int) - pixels(file.getvalue())).max() <= 1
    assert reply["stretch"] is None


def test_pages_and_channels_that_are_left_out_are_named(drawn):
    file = io.BytesIO()
    first, *others = [Image.new("L", (4, 4), grey) for grey in (10, 20, 30)]
    first.save(file, "TIFF", save_all=True, append_images=others)
    shown, reply, notes = drawn(file.getvalue())
    assert (shown[0, 0, 0], reply["pages"]) == (10, 3) and "3 pages" in notes
    _, reply, notes = drawn(tiff(bytes([1, 2]), 1, 8, t258=[8, 8], t277=[2], t338=[0], t339=[1, 1]))
    assert reply["channels"] == 2 and "2 channels" in notes


def test_a_damaged_or_huge_tiff_is_refused(drawn):
    with refused("invalid", "TIFF cannot be drawn"):
        drawn(row([1, 2, 3], "<u2")[:20])
    with refused("limit", "100 million"):
        drawn(tiff(b"", 60_000, 8, t257=[60_000]))
