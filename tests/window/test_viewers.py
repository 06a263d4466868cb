"""Every kind of file opens in the window, with no kernel."""

import gzip
import io
import math
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

from harness.window import Element, Key, Window

COLUMN = """return [...document.querySelectorAll(`.viewer [role=cell][aria-colindex="${arguments[0] + 2}"]`)]
    .filter((cell) => !cell.closest("[inert]"))
    .map((cell) => cell.textContent)"""
CHOOSE = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('change', { bubbles: true }))"
GROUPED = "return arguments[0].toLocaleString()"
# How many pixels of a canvas differ from its corner.
INKED = """const canvas = document.querySelector(arguments[0]);
if (!canvas?.width) return 0;
const copy = Object.assign(document.createElement("canvas"), { width: canvas.width, height: canvas.height });
copy.getContext("2d").drawImage(canvas, 0, 0);
const pixels = new Uint32Array(copy.getContext("2d").getImageData(0, 0, copy.width, copy.height).data.buffer);
return pixels.filter((pixel) => pixel !== pixels[0]).length"""


@dataclass
class Bench:
    """A folder that is open in place, and the viewer."""

    window: Window
    folder: Path

    def open(self, name: str, contents: str | bytes | None = None) -> Element:
        if contents is not None:
            (self.folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        self.window.click(f'.files .file[title="{name}"]')
        self.window.front_tab(name)
        return self.window.find(".viewer")

    def column(self, index: int, *first: str) -> None:
        self.window.wait(lambda: tuple(self.window.execute(COLUMN, index)[: len(first)]) == first, f"{first} on top")

    def choose(self, css: str, value: str) -> None:
        self.window.execute(CHOOSE, self.window.find(css), value)


@pytest.fixture
def bench(window: Window, tmp_path: Path) -> Bench:
    folder = tmp_path / "study"
    folder.mkdir()
    (folder / "notes.txt").write_text("sown in May\n")
    window.work_in(folder)
    window.find(".files .file", "notes.txt")
    return Bench(window, folder)


def workbook(**sheets: list[str]) -> bytes:
    """An Excel file whose sheets have one column each."""
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as book:
        tabs = links = ""
        for number, (name, values) in enumerate(sheets.items(), 1):
            tabs += f'<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>'
            links += f'<Relationship Id="r{number}" Type="{office}/worksheet" Target="worksheets/sheet{number}.xml"/>'
            row = '<row r="{0}"><c r="A{0}" t="inlineStr"><is><t>{1}</t></is></c></row>'
            rows = "".join(row.format(at, value) for at, value in enumerate(values, 1))
            book.writestr(f"xl/worksheets/sheet{number}.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")
        main = f'<Relationship Id="r" Type="{office}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{office}"><sheets>{tabs}</sheets></workbook>')
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
    return packed.getvalue()


def test_a_table_is_sorted_filtered_searched_and_copied_as_typed(bench: Bench) -> None:
    window = bench.window
    rows = ["007;SEPT2;2,5", "9007199254740993;=1+1;-0,5", "012;MARCH1;10,25"]
    viewer = bench.open(
        "genes.csv", "\n".join(["Exported by the µ-reader", "", "id;gene;fold", *rows]).encode("cp1252")
    )
    bench.column(0, "007", "9007199254740993", "012")
    viewer.button("Sort by fold").click()
    bench.column(2, "-0,5", "2,5", "10,25")
    viewer.find("[role=cell]", "SEPT2").click()
    window.keys(Key.CONTROL, "a")
    window.keys(Key.CONTROL, "c")
    viewer.button("Copied")
    composer = window.find(".composer textarea")
    composer.click()
    window.keys(Key.CONTROL, "v")
    copied = "id\tgene\tfold\n9007199254740993\t'=1+1\t-0,5\n007\tSEPT2\t2,5\n012\tMARCH1\t10,25"
    window.wait(lambda: composer.prop("value") == copied, "the cells in the clipboard")

    viewer.button("Summarise and filter fold").click()
    viewer.find(".table-summary", "4.08333")
    viewer.find("[aria-label=Value]").type("0\n")
    bench.column(1, "SEPT2", "MARCH1")
    viewer.find("[aria-label=Search]").type("march")
    viewer.find(".grid footer", "1 row ×")
    bench.column(1, "MARCH1")


def test_a_reading_is_corrected_and_sheets_are_turned(bench: Bench) -> None:
    viewer = bench.open("plots.csv", "plot,mass\nnorth,7\nsouth,9\n")
    bench.column(0, "north", "south")
    viewer.button("Change how this file is read").click()
    bench.choose("[name=has_header]", "false")
    bench.column(0, "plot", "north", "south")
    viewer.button("Guess everything again").click()
    bench.column(0, "north", "south")
    (bench.folder / "plots.csv").write_text("plot,mass\nnorth,7\nwest1,9\n")
    bench.column(0, "north", "west1")

    viewer = bench.open("book.xlsx", workbook(Mice=["strain", "BALB", "NOD"], Rats=["strain", "Wistar", "Lewis"]))
    bench.column(0, "BALB")
    viewer.button("Rats").click()
    bench.column(0, "Wistar")

    viewer = bench.open("broken.csv", bytes(range(256)) * 4)
    viewer.find("[role=alert]", "broken.csv")
    viewer.find("[name=encoding]")


def test_the_last_row_of_a_table_taller_than_its_scrollbar_is_reached(bench: Bench) -> None:
    viewer = bench.open("long.tsv", "n\tname\n" + "".join(f"{n}\trow{n}\n" for n in range(200_000)))
    viewer.find(".grid footer", f"{bench.window.execute(GROUPED, 200_000)} rows")
    viewer.find("[role=cell]", "row1").click()
    bench.window.keys(Key.END)
    viewer.find("[role=cell][data-selected=true]", "row199999")


def test_edits_are_kept_and_saved_and_replace_a_change_only_when_asked(bench: Bench) -> None:
    window, script = bench.window, bench.folder / "fit.py"
    viewer = bench.open("fit.py", "import math\r\nrate = 1\r\n")
    viewer.find(".tok-keyword", "import").click()
    window.keys(Key.CONTROL, Key.END)
    window.keys("x")
    bench.open("notes.txt").find(".cm-content", "sown in May")
    viewer = bench.open("fit.py")
    viewer.button("Save").click()
    window.gone(".viewer-bar", "Not saved")
    assert script.read_bytes() == b"import math\r\nrate = 1\r\nx"

    script.write_bytes(b"rate = 2\r\n")
    viewer.find(".cm-content", "rate = 2").click()
    window.keys(Key.CONTROL, Key.END)
    window.keys("y")
    script.write_bytes(b"rate = 3\r\n")
    viewer.find(".callout", "has changed")
    window.keys(Key.CONTROL, "s")
    replace = window.button("Replace")
    assert script.read_bytes() == b"rate = 3\r\n"
    replace.click()
    window.wait(lambda: script.read_bytes() == b"rate = 2\r\ny", "the edit on the disk")


def test_documents_open(bench: Bench) -> None:
    window = bench.window
    viewer = bench.open("report.md", "---\ntitle: Growth\n---\n# Growth\n\nThe rate is $r = \\frac{dN}{dt}$.\n")
    viewer.find("h1", "Growth")
    viewer.find(".katex .mfrac")

    viewer = bench.open("run.json", '{"id": 9007199254740993, "fit": {"loss": NaN, "deep": {"seed": 42}}}')
    viewer.find(".json-leaf", "9007199254740993")
    viewer.find(".json-branch", "deep").click()
    viewer.find(".json-leaf", "seed: 42")

    bench.open("page.html", "<h1>Plate 4</h1><p id=p></p><script>onload = () => p.append(origin)</script>")
    with window.frame(".viewer iframe"):
        window.find("#p", "null")

    bench.open("scan.h5", b"\x89HDF\r\n\x1a\n" + bytes(1992)).find(".viewer-middle", "H5 file · 2.0 kB")


def test_pictures_and_pages_are_drawn(bench: Bench) -> None:
    window = bench.window
    with PdfPages(bench.folder / "paper.pdf") as pdf:
        for number in range(1, 13):
            figure = Figure(figsize=(5, 4), dpi=100)
            figure.add_subplot(title=f"Trial {number}").plot([1, 3, 2, number])
            pdf.savefig(figure)
    figure.savefig(bench.folder / "trial.png")
    Image.fromarray(np.arange(4096, dtype=np.uint16).reshape(64, 64)).save(bench.folder / "cells.tif")

    bench.open("trial.png").find(".viewer-bar", "500 × 400")
    bench.open("cells.tif").find(".viewer-bar", "16-bit, shown from 0 to 4095")
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60"><circle cx="30" cy="30" r="20"/></svg>'
    viewer = bench.open("dot.svg", svg)
    viewer.find(".viewer-bar", "90 × 60")
    assert not window.find_all("circle[r='20']")

    viewer = bench.open("paper.pdf")
    viewer.find(".pdf-text", "Trial 1")
    assert window.execute(INKED, ".pdf-page canvas") > 1000
    assert not window.find_all(".pdf-page[data-page='12']")
    viewer.find("[aria-label=Page]").fill("12")
    viewer.find(".pdf-text", "Trial 12")


def test_sequences_and_alignments_are_drawn_only_where_in_view(bench: Bench) -> None:
    window = bench.window
    viewer = bench.open("genome.fa", ">chr1 a long one\n" + "ACGTTGCAAG" * 100_000 + "\n>plasmid\nGGCC\n")
    viewer.find(".sequence-title", f"{window.execute(GROUPED, 1_000_000)} nt")
    assert len(window.find_all(".viewer [data-letter]")) < 5000
    viewer.find(".sequence-position").click()
    window.keys(Key.END)
    viewer.find(".sequence-title", "plasmid")

    viewer = bench.open("reads.fq.gz", gzip.compress(b"@read1\nACGTACGTAC\n+\nIIII?:5+&#\n"))
    viewer.find(".sequence-line", "ACGTACGTAC")

    rows = {"human": "MKV-LAGDEPHYST", "mouse": "MKVILAGDEPHYSN", "yeast": "MRVILSGDE--YST"}
    viewer = bench.open("kinase.aln", "CLUSTAL W\n\n" + "".join(f"{name} {row * 9}\n" for name, row in rows.items()))
    viewer.find("footer", "3 sequences · 126 columns")
    viewer.find(".sequence-consensus", "MKVILAGDEPHYST")


def test_molecules_and_structures_are_drawn(bench: Bench) -> None:
    window = bench.window
    viewer = bench.open("drugs.smi", "CC(=O)Oc1ccccc1C(=O)O aspirin\nC1CC typo\nC[C@H](N)C(=O)O alanine\n")
    assert "C9H8O4" in viewer.find(".molecule", "aspirin").text
    window.wait(lambda: viewer.find(".molecule img").prop("naturalWidth"), "the drawing")
    viewer.find(".molecule [role=alert]", "line 2")
    atoms = "".join(f"{x:10.4f}    0.0000    0.0000 {name}   0  0\n" for x, name in [(0, "C"), (1.4, "O")])
    molfile = f"methanol\n\n\n  2  1  0  0  0  0  0  0  0  0999 V2000\n{atoms}  1  2  1  0\nM  END\n$$$$\n"
    bench.open("set.sdf", molfile).find(".molecule", "CH4O")

    # The backbone of an ideal helix: each atom's radius, angle and rise.
    backbone = {"N": (1.56, -27, -0.92), "CA": (2.28, 0, 0), "C": (1.68, 27, 1.07), "O": (1.92, 21, 2.26)}
    pdb, cif = "", "data_helix\nloop_\n"
    fields = "group_PDB id type_symbol label_atom_id label_comp_id auth_asym_id auth_seq_id Cartn_x Cartn_y Cartn_z"
    cif += "".join(f"_atom_site.{field}\n" for field in fields.split())
    for serial, (residue, name) in enumerate(((r, n) for r in range(1, 21) for n in backbone), 1):
        radius, angle, rise = backbone[name]
        turn = math.radians(100 * residue + angle)
        place = f"{1.5 * residue + rise:8.3f}{radius * math.cos(turn):8.3f}{radius * math.sin(turn):8.3f}"
        pdb += f"ATOM  {serial:5}  {name:3} ALA A{residue:4}    {place}  1.00 50.00           {name[0]}\n"
        cif += f"ATOM {serial} {name[0]} {name} ALA A {residue} {place}\n"
    has_webgl = window.execute("return Boolean(document.createElement('canvas').getContext('webgl'))")
    for name, text in [("helix.pdb", pdb), ("helix.cif", cif)]:
        bench.open(name, text).find(".structure-facts" if has_webgl else ".callout", "80 atoms · 1 chain")
        if has_webgl:
            window.wait(lambda: window.execute(INKED, ".structure canvas") > 1000, "the helix")

    window.execute("HTMLCanvasElement.prototype.getContext = () => null")
    bench.open("another.pdb", pdb).find(".callout", "3D needs WebGL")


def test_a_damaged_file_says_why(bench: Bench) -> None:
    causes = {
        "a.png": "not the PNG image",
        "a.tif": "TIFF cannot be drawn",
        "a.pdf": "damaged, or is no PDF",
        "a.json": "line 1, column 1",
        "a.fasta": "not FASTA",
        "a.pdb": "No atoms",
        "a.sdf": "cut short",
    }
    for name, cause in causes.items():
        bench.open(name, "<html>404 Not Found</html>").find("[role=alert]", cause)
    (bench.folder / "a.json").write_text('{"mended": true}')
    bench.open("a.json").find(".json-leaf", "mended")
