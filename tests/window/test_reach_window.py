"""Databases, jobs, citations and their settings, in the window."""

import json
import math
import shlex
from collections.abc import Callable
from pathlib import Path

from harness.client import Json
from harness.cluster import PASSPHRASE, needs_cluster, own_ssh
from harness.fakes import Call, Model, Raw, Site, call, finalize
from harness.window import Key, Window

ANSWER = """\
Helicin is [one helix](https://www.uniprot.org/uniprotkb/P12345/entry), and its model `AF-P12345-F1` has 20 residues. \
P12345 was first described in 10.5555/made.up.1."""


def protein(accession: str, name: str, organism: str) -> Json:
    description = {"recommendedName": {"fullName": {"value": name}}}
    return {"primaryAccession": accession, "proteinDescription": description, "organism": {"scientificName": organism}}


def helix() -> bytes:
    """The backbone of an ideal one, from each atom's radius, angle and rise."""
    backbone = {"N": (1.56, -27, -0.92), "CA": (2.28, 0, 0), "C": (1.68, 27, 1.07), "O": (1.92, 21, 2.26)}
    lines = []
    for serial, (residue, name) in enumerate(((r, n) for r in range(1, 21) for n in backbone), 1):
        radius, angle, rise = backbone[name]
        turn = math.radians(100 * residue + angle)
        place = f"{1.5 * residue + rise:8.3f}{radius * math.cos(turn):8.3f}{radius * math.sin(turn):8.3f}"
        lines.append(f"ATOM  {serial:5}  {name:3} ALA A{residue:4}    {place}  1.00 90.00           {name[0]}\n")
    return "".join(lines).encode()


def mirror_helicin(site: Site, home: Path) -> None:
    proteins = [protein("P12345", "Helicin", "Homo sapiens"), protein("Q12345", "Helicin-like protein", "Mus musculus")]
    prediction = {"modelEntityId": "AF-P12345-F1", "uniprotAccession": "P12345", "uniprotDescription": "Helicin"}
    site.says(
        Raw(json.dumps({"results": proteins}).encode()),
        Raw(json.dumps([prediction | {"pdbUrl": f"{site.url}/files/helicin.pdb"}]).encode()),
        Raw(helix(), content_type="text/plain"),
    )
    mirrors = "".join(f'[science.{name}]\nbase_url = "{site.url}"\n' for name in ("uniprot", "alphafold"))
    (home / "config.toml").write_text(f'{mirrors}[compute.bench]\nkind = "shell"\n')


def job(name: str, script: str, **more: object) -> Call:
    return call("submit_job", compute="bench", name=name, script=script, **more)


def submit(window: Window, name: str) -> None:
    window.find(".permission[data-kind=compute]", name).button("Submit").click()
    window.find(".step .job-row", name)


def test_from_a_name_to_a_structure_to_a_job_to_a_cited_answer(
    open_window: Callable[..., Window], model: Model, site: Site, home: Path, tmp_path: Path
) -> None:
    mirror_helicin(site, home)
    gate = tmp_path / "gate"
    wait = f"for _ in $(seq 1500); do [ -e {shlex.quote(str(gate))} ] && break; sleep 0.2; done"
    count = f"seq -f 'step %g' 200\n{wait}\ngrep -c ' CA ' helicin.pdb | tee residues.txt | sed 's/^/residues: /'"
    model.says(
        call("science_search", database="uniprot", query="helicin"),
        call(
            "call_tool",
            name="science_fetch",
            arguments={"database": "alphafold", "id": "P12345", "format": "pdb", "path": "helicin.pdb"},
        ),
        job("Doomed", "echo no such tool; exit 3"),
        job("Needless", wait),
        job("Count residues", count, inputs=["helicin.pdb"], outputs=["residues.txt"], cpus=2),
        finalize("The job is under way."),
    )
    window = open_window()
    window.find(".composer textarea").type("How long is helicin?\n")
    window.find(".permission[data-kind=network]").button("For this session").click()
    search = window.find(".step", "2 results")
    assert "Search UniProt" in search.text
    window.click(".step .work-title", "2 results")
    assert window.find(".step-pane a", "Helicin").attribute("href") == "https://www.uniprot.org/uniprotkb/P12345/entry"
    window.click(".step .work-title", "Fetch from AlphaFold DB")
    window.find(".step-pane .found", "AF-P12345-F1")

    submit(window, "Doomed")
    window.find(".followed-job", "exit code 3")
    submit(window, "Needless")
    card = window.find(".permission[data-kind=compute]", "Count residues")
    for fact in ("outside the sandbox", "2 CPUs", "helicin.pdb", "residues.txt", count):
        assert fact in card.text
    submit(window, "Count residues")
    window.find(".turn[data-status=completed]")

    window.click(".artifact-open", "helicin.pdb")
    has_webgl = window.execute("return Boolean(document.createElement('canvas').getContext('webgl'))")
    window.find(".structure-facts" if has_webgl else ".panel .callout", "80 atoms")
    window.button("History of helicin.pdb").click()
    window.find(".lineage-origin", f"{site.url}/files/helicin.pdb")

    window.show("Jobs")
    window.front_tab("Jobs").find(".tag", "2")
    window.click(".step .job-row", "Needless")
    window.button("Cancel job").click()
    window.button("Stop the job").click()
    window.find(".job-list .job-row[data-state=cancelled]", "Needless")
    window.click(".job-list .job-row", "Count residues")
    window.find(".job-log", "step 200")
    log = window.find(".job-text .feed-viewport")
    window.wait(lambda: log.prop("scrollTop") > 0, "the log to follow its end")
    window.execute("arguments[0].scrollTop = 0", log)
    window.find(".job-text .to-end")
    gate.touch()
    window.find(".job-log", "residues: 20")
    assert log.prop("scrollTop") == 0
    window.find(".followed-job .artifact-card", "residues.txt")
    window.gone(".tab .tag")
    window.click("[data-fact=returned] button", "residues.txt")
    window.find(".panel .cm-content", "20")
    window.button("History of residues.txt").click()
    window.find(".lineage-origin .job-row", "Count residues")
    window.find(".lineage-links", "helicin.pdb")

    model.says(call("read_file", path="residues.txt"), finalize(ANSWER))
    window.button("Have the agent continue").click()
    sources = window.find(".sources")
    assert [one.text for one in window.find_all(".citation")] == ["[1]", "[2]", "[1]"]
    assert ["UniProt P12345" in one.text for one in window.find_all(".sources li")] == [True, False]
    window.find(".claim.traced", "20")
    [invented] = window.find_all(".claim.untraced")
    assert invented.text == "10.5555/made.up.1 not retrieved"
    invented.hover()
    window.find(".evidence", "Nothing in this session retrieved")
    window.find(".citation", "[2]").hover()
    window.find(".citation", "[2]").type(Key.ENTER)
    assert "AF-P12345-F1" in window.execute("return document.activeElement.closest('.sources li').textContent")
    with window.saving(tmp_path / "helicin.bib"):
        sources.button("Export BibTeX").click()
    window.find(".export-outcome .success", ".bib")
    entries = (tmp_path / "helicin.bib").read_text()
    assert entries.count("@misc{") == 2
    assert "made.up" not in entries


def test_services_and_the_offline_switch_are_set(open_window: Callable[..., Window], home: Path) -> None:
    window = open_window(ASSAY_SANDBOX="none")
    window.button("Settings").click()
    pages = window.find(".settings nav")
    pages.button("Databases and web").click()
    window.button("Edit PubMed").click()
    window.find("[name=base_url]").fill("mirror")
    window.find("[name=api_key]").type("key-for-checks-only\n")
    window.find(".service .callout.error", "must start with http")
    window.find("[name=base_url]").fill("http://127.0.0.1:9/eutils")
    window.keys(Key.ENTER)
    assert "127.0.0.1:9/eutils" in window.find(".service[data-name=pubmed]", "Key saved").text
    window.button("SearXNG").click()
    window.find(".callout.warning", "SearXNG needs the address")
    window.find("[name=email]").type("lab@example.edu\n")
    window.find(".callout.success")
    saved = (home / "config.toml").read_text()
    assert "lab@example.edu" in saved
    assert "key-for-checks-only" not in saved

    pages.button("General").click()
    window.button("Work offline").click()
    window.find(".settings .callout.warning", "cannot bind cells")
    window.keys(Key.ESCAPE)
    window.find(".destination-line", "Offline, except cells")
    window.button("New session").click()
    window.find(".session-row")
    window.click(".destination-line", "Offline, except cells")
    window.click(".menu-item", "Go back online")
    window.gone(".destination-line", "Offline")


def log_in(window: Window) -> None:
    window.find(".login", "passphrase")
    assert window.execute("return document.activeElement.type") == "password"
    window.find(".login input").type(f"{PASSPHRASE}\n")


@needs_cluster
def test_a_cluster_is_added_and_logged_in_to_and_its_job_is_picked_up(
    open_window: Callable[..., Window], model: Model, tmp_path: Path
) -> None:
    window = open_window(**own_ssh(tmp_path))
    window.button("Settings").click()
    window.find(".settings nav").button("Compute").click()
    window.button("Add a place").click()
    for name, text in {"name": "hpc", "ssh": "direct", "partition": "main", "setup": "export TOOL=fold"}.items():
        window.find(f".place-form [name={name}]").fill(text)
    window.button("Test connection").click()
    window.find(".login", "fingerprint")
    window.button("Yes, connect").click()
    window.find(".login input")
    log_in(window)
    window.find(".place-form .callout.success", "main")
    window.find(".place-form").button("Save").click()
    window.find(".compute-place", "Slurm through ssh direct")
    window.keys(Key.ESCAPE)

    script = 'echo "using $TOOL"; sleep 120'
    model.says(call("submit_job", compute="hpc", name="Fold", script=script, memory="100M"), finalize("Submitted."))
    window.find(".composer textarea").type("Fold it\n")
    window.find(".permission", "export TOOL=fold").button("Submit").click()
    window.click(".step .job-row[data-state=running]", "Fold")
    window.find(".job-log", "using fold")

    window.restart()
    window.find(".login").button("Cancel").click()
    window.click(".step .job-row", "Cannot be reached")
    window.find(".jobs").button("Reconnect").click()
    log_in(window)
    window.gone(".job-row", "Cannot be reached")
    window.button("Cancel job").click()
    window.button("Stop the job").click()
    window.find(".job-row[data-state=cancelled]")

    window.button("Settings").click()
    window.find(".settings nav").button("Compute").click()
    window.button("Delete hpc").click()
    window.find(".confirm").button("Delete").click()
    window.gone(".compute-place")
