"""Citations and their exports, and downloads that reproduce with no network."""

import json
import shlex
import subprocess
import sys

import pytest

from harness.client import PATIENCE_S, refused
from harness.fakes import Raw, call, fence

DOI = "10.5555/cells(20)1"
WORK = {
    "DOI": DOI,
    "type": "journal-article",
    "title": ["Growth of HeLa cells & others"],
    "author": [{"name": "The Example Consortium"}],
    "issued": {"date-parts": [[2020]]},
    "container-title": ["Journal of Examples"],
    "volume": "7",
    "page": "11-19",
}


def as_json(value):
    return Raw(json.dumps(value).encode())


def tool(name, /, **arguments):
    return call("call_tool", name=name, arguments=arguments)


def marks(turn):
    assert all(turn["answer"][it["offset"] :].startswith(it["text"]) for it in turn["citations"])
    return {it["text"]: it["source"]["database"] if it["source"] else it["traced"] for it in turn["citations"]}


def test_an_answer_cites_only_what_was_retrieved_or_shown(app, session, model, site, tmp_path):
    app.allow = True
    app.call("save_service", name="crossref", base_url=site.url)
    site.says(as_json({"message": WORK}), Raw(b"Resource not found.", 404))
    session.put({"ids.txt": "Q11111"})
    with refused("invalid", "nothing to export"):
        session.call("export_bibtex", path=str(tmp_path / "none.bib"))
    answer = f"É ({DOI.upper()}), 10.5555/missing.1, PMID: 7654321, CID 98765, P22222, Q11111, GSE333 and P44444."
    model.says(
        call("delegate", tasks=["Find the paper"]),
        tool("science_fetch", database="crossref", id=DOI),
        "The child's own P44444.",
        tool("science_fetch", database="crossref", id="10.5555/missing.1"),
        fence("print('P22222', open('ids.txt').read())"),
        answer,
    )
    turn = session.ask("What about GSE333?")
    untraced = ["10.5555/missing.1", "7654321", "98765", "P22222", "P44444"]
    assert marks(turn) == {DOI.upper(): "crossref", "Q11111": True, "GSE333": True} | dict.fromkeys(untraced, False)
    assert turn["claims"] == [] and len(model.requests) == 7
    note = str(model.requests[-1]["messages"][-1])
    assert all(text in note for text in untraced) and "Q11111" not in note

    session.call("export_session", path=str(tmp_path / "all.assay"))
    imported = app.open(app.call("import_session", path=str(tmp_path / "all.assay"))["session_id"])
    exported = imported.call("export_bibtex", path=str(tmp_path / "cited.bib"))
    entries = (tmp_path / "cited.bib").read_text("utf-8")
    assert entries.startswith("@article{example2020growth,") and entries.count("@") == 1
    assert all(it in entries for it in [r"{HeLa} cells \& others", "{{The Example Consortium}}", "{11--19}", DOI])
    assert "P22222" in exported["notes"][0]
    with refused("not_found"):
        session.call("export_bibtex", path=str(tmp_path / "cited.bib"), turn_id="none")
    session.call("export_report", path=str(tmp_path / "report.html"))
    rest, references = (tmp_path / "report.html").read_text("utf-8").split("<h2>References</h2>")
    assert "Growth of HeLa cells &amp; others" in references and "P44444" in rest.split("Not retrieved")[1]

    forks = [session.call("fork_session"), session.call("fork_session", turn_id=turn["turn_id"])]
    assert [[it["id"] for it in app.open(fork["session_id"]).every("list_sources")] for fork in forks] == [[DOI], []]


def test_an_identifier_that_a_cell_names_and_then_retrieves_is_traced(app, session, model, site):
    app.allow = True
    app.call("save_service", name="uniprot", base_url=site.url)
    site.says(as_json({"primaryAccession": "P11111"}))
    model.says(fence("print(host.science_fetch('uniprot', 'P11111')['id'], 'P22222')"), "P11111 and P22222.")
    assert marks(session.ask("Which?")) == {"P11111": "uniprot", "P22222": False}


def test_downloads_have_their_lineage_and_reproduce_offline(app, session, model, site, tmp_path):
    app.allow = True
    app.call("save_service", name="alphafold", base_url=site.url)
    record = as_json([{"entryId": "AF-P12345-F1", "uniprotAccession": "P12345", "cifUrl": f"{site.url}/model.cif"}])
    site.says(record, Raw(b"data_first"), record, Raw(b"data_second"), record, Raw(b"data_third"))
    model.says(tool("science_fetch", database="alphafold", id="P12345", format="cif"), "AF-P12345-F1 is of P12345.")
    turn = session.ask("Fetch the model")
    assert marks(turn) == {"AF-P12345-F1": "alphafold", "P12345": True}
    (native,) = session.every("list_artifacts")
    assert native["turn_id"] == turn["turn_id"] and native["call_id"]
    assert (native["provenance"]["url"], native["provenance"]["source"]["id"]) == (
        f"{site.url}/model.cif",
        "AF-P12345-F1",
    )

    cell = session.run(
        "fetch = lambda: open(host.science_fetch('alphafold', 'P12345', 'cif', 'in/own.cif')['path']).read()\n"
        "import os; first = fetch(); os.remove('in/own.cif')\n"
        "with open('out.txt', 'w') as out: out.write(open('AF-P12345-F1.cif').read() + first + fetch())"
    )
    assert (session.workspace / "out.txt").read_text() == "data_firstdata_seconddata_third"
    inputs = session.call("get_lineage", path="out.txt")["inputs"]
    assert [(it["path"], it["provenance"]["kind"], it["cell_id"], it["inputs"]) for it in inputs] == [
        ("AF-P12345-F1.cif", "download", None, []),
        ("in/own.cif", "download", cell["cell_id"], []),
    ]

    app.call("update_settings", offline=True)
    session.call("export_session", path=str(tmp_path / "all.assay"))
    imported = app.open(app.call("import_session", path=str(tmp_path / "all.assay"))["session_id"])
    assert [it.call("reproduce", path="out.txt")["verdict"] for it in (session, imported)] == ["identical"] * 2
    assert imported.prints("print(host.science_fetch('alphafold', 'P12345')['kept'])") == "True"
    assert len(site.paths) == 6
    with refused("invalid", "No cell wrote"):
        session.call("reproduce", path="in/own.cif")

    imported.prints(
        "open('copy.txt', 'w').write(open(host.science_fetch('alphafold', 'P12345', 'cif', 'b.cif')['path']).read())"
    )
    imported.call("export_slice", path="copy.txt", to=str(tmp_path / "slice"))
    subprocess.run([sys.executable, "reproduce.py"], cwd=tmp_path / "slice", check=True, timeout=PATIENCE_S)
    assert (tmp_path / "slice/copy.txt").read_text() == "data_third"


@pytest.mark.skipif(sys.platform == "win32", reason="a job on this machine needs a POSIX shell")
def test_a_replay_takes_a_jobs_output_and_submits_nothing(app, session, tmp_path):
    app.allow = True
    app.call("save_compute", name="lab", kind="shell", folder=str(tmp_path / "jobs"))
    script = f"echo ran >> {shlex.quote(str(tmp_path / 'runs'))}; cat in.txt in.txt > twice.txt"
    cell = session.run(
        "with open('in.txt', 'w') as file: file.write('ab')\n"
        f"host.wait_for_job(host.submit_job('lab', {script!r}, ['in.txt'], ['twice.txt'])['job_id'])\n"
        "with open('out.txt', 'w') as file: file.write(open('twice.txt').read().upper())"
    )
    assert cell["status"] == "ok", cell["error"]
    fork = app.open(session.call("fork_session")["session_id"])
    lineage = fork.call("get_lineage", path="twice.txt")
    assert lineage["artifact"]["provenance"]["job_id"] == fork.every("list_jobs")[0]["job_id"]
    assert [(it["path"], it["source"]) for it in lineage["inputs"]] == [("in.txt", "cell")]
    assert [it.call("reproduce", path="out.txt")["verdict"] for it in (session, fork)] == ["identical"] * 2
    assert (tmp_path / "runs").read_text() == "ran\n"
