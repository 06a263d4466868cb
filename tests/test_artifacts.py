"""Versions of files: who wrote them and from what, and that a cell never destroys the only copy."""

import hashlib
import os
import random
import sqlite3
import sys
from contextlib import closing

import pytest

from harness.client import PATIENCE_S, refused, until
from harness.fakes import call, fence, text_of, tool_results

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux hears reads")
either_way = pytest.mark.parametrize("watch", ["events", "scan"])


def versions(session, path=None):
    return session.app.every("list_artifacts", session_id=session.id, path=path)


def story(session, path):
    return [(one["version"], one["source"]) for one in versions(session, path)]


def journal(home):
    with closing(sqlite3.connect(home / "store/assay.db")) as db:
        return db.execute("SELECT cell_id, action, path, version FROM file_events ORDER BY key").fetchall()


def copies(home):
    return sorted(file.read_bytes() for file in (home / "store/blobs").rglob("*") if file.is_file())


def in_place(app, folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    session = app.create(workspace=str(folder))
    until(lambda: not session.call("get_protection")["is_copying"], "the baseline")
    return session


def waits_for(name):
    return (
        f"import os, time\nprint('{name}', flush=True)\nwhile not os.path.exists('.cache/{name}'): time.sleep(0.01)\n"
    )


@either_way
@pytest.mark.parametrize(
    "language, code",
    [
        ("python", "text = open('in.txt').read()\nwith open('out.txt', 'w') as f: f.write(text.upper())"),
        ("r", "cat(toupper(readLines('in.txt', warn = FALSE)), file = 'out.txt')"),
    ],
)
def test_a_result_knows_its_cell_and_the_versions_of_its_inputs(launch, watch, language, code):
    session, cells = launch(ASSAY_WATCH=watch).create(), []
    for text in ("one", "two"):
        session.put({"in.txt": text, "other.txt": "unread"})
        cells.append(session.run(code, language)["cell_id"])
        assert session.events("artifact_created")[-1]["cell_id"] == cells[-1]
    assert [(one["cell_id"], one["inputs"], one["sha256"]) for one in versions(session, "out.txt")] == [
        (cell, ["in.txt"], hashlib.sha256(text).hexdigest()) for cell, text in zip(cells, (b"ONE", b"TWO"), strict=True)
    ]
    lineage = session.call("get_lineage", path="./out.txt", version=1)
    assert (lineage["language"], lineage["code"]) == (language, code)
    assert [(one["path"], one["version"]) for one in lineage["inputs"]] == [("in.txt", 1)]
    assert [one["version"] for one in session.call("get_lineage", path="in.txt")["outputs"]] == [2]
    assert until(lambda: session.call("get_lineage", path="out.txt")["environment"], "its environment")["interpreter"]
    assert "-ONE" in session.call("compare_versions", path="out.txt", old=1, new=2)["diff"]
    restored = session.call("restore_artifact", path="out.txt", version=1)
    assert (restored["version"], restored["source"]) == (3, "restored")
    assert (session.workspace / "out.txt").read_text() == "ONE"
    assert session.call("compare_versions", path="out.txt", old=1, new=3)["is_same"]


@either_way
def test_the_journal_has_reads_rewrites_and_deletions(launch, home, watch):
    session = launch(ASSAY_WATCH=watch).create()
    codes = ["open('a', 'w').write('x')", "open('a').read()", "open('a', 'w').write('x')", "import os; os.remove('a')"]
    cells = [session.run(code)["cell_id"] for code in codes]
    actions = ["wrote", "read", "wrote", "deleted"]
    assert journal(home) == [(cell, action, "a", 1) for cell, action in zip(cells, actions, strict=True)]
    assert story(session, "a") == [(1, "cell")]


@either_way
def test_the_journal_rebuilds_the_workspace_after_any_cell(launch, home, watch):
    session, chance = launch(ASSAY_WATCH=watch).create(), random.Random(5)
    session.prints(
        "import os, shutil\ndef put(p, t):\n os.makedirs(os.path.dirname(p), exist_ok=True); open(p, 'w').write(t)"
    )
    for _ in range(40):
        steps = []
        for _ in range(4):
            one, other = chance.sample(["a", "b", "a/c", "b/d", "ab"], 2)
            write = f"put('{one}/{chance.choice('xy')}', '{chance.randrange(3)}')"
            move = [f"os.rename('{one}', '{other}')", f"os.replace('{one}/x', '{other}/y')"]
            steps.append(chance.choice([write, write, write, f"shutil.rmtree('{one}')", *move]))
        session.prints("\n".join(f"try: {step}\nexcept OSError: pass" for step in steps))
        hashes = {(one["path"], one["version"]): one["sha256"] for one in versions(session)}
        last = {path: (action, version) for _, action, path, version in journal(home) if action != "read"}
        files = [file for file in session.workspace.rglob("*") if file.is_file()]
        assert {path: hashes[path, version] for path, (action, version) in last.items() if action == "wrote"} == {
            file.relative_to(session.workspace).as_posix(): hashlib.sha256(file.read_bytes()).hexdigest()
            for file in files
        }
    assert {one["source"] for one in versions(session)} == {"cell"}


@linux
def test_a_subprocess_s_reads_count_but_not_listings_or_the_viewer_s(session):
    session.put({"s1.txt": "a", "viewed.txt": "b", "listed/x.txt": "c", ".cache/keep": ""})
    code = waits_for("go") + "os.system('ls -lR > /dev/null; mkdir -p a/b; cat s?.txt > a/b/out.txt')"
    reply = session.send("run_repl", code=code)
    session.printed_live("go")
    session.call("read_text", path="viewed.txt")
    session.put({".cache/go": ""})
    reply.result(PATIENCE_S)
    assert [one["inputs"] for one in versions(session, "a/b/out.txt")] == [["s1.txt"]]


@linux
def test_what_is_written_after_the_queue_overflows_is_still_kept(session):
    session.put({"a": "", "b": ""})
    session.prints("x = 1")
    for _ in range(10_000):
        (session.workspace / "a").read_bytes()
    session.put({"b": "mine"})
    session.prints("open('b', 'w').write('lost?')")
    assert story(session, "b") == [(1, "found"), (2, "found"), (3, "cell")]


@pytest.mark.skipif(sys.platform == "win32", reason="it makes links and a FIFO")
def test_links_pipes_caches_and_environments_have_no_versions(session, home, tmp_path):
    (tmp_path / "secret").write_text("outside")
    session.app.allow = True  # A new repository needs a yes.
    session.prints(
        f"import os\nos.symlink({str(tmp_path / 'secret')!r}, 'link'); os.symlink({str(tmp_path)!r}, 'folder')\n"
        "os.mkfifo('pipe')\nos.system('mkdir .git env __pycache__; touch .git/x env/pyvenv.cfg env/x __pycache__/x')\n"
        "open('.env', 'w').write('same'); open('twin', 'w').write('same')"
    )
    assert sorted(one["path"] for one in versions(session)) == [".env", "twin"]
    assert copies(home) == [b"same"]


def test_a_tool_s_file_has_its_call_and_the_turn_lists_what_it_wrote(session, model):
    session.put({"notes.md": "mine"})
    model.says(call("write_file", path="notes.md", content="theirs"), fence("host.write_file('b.txt', 'b')"), "Done.")
    turn = session.ask("Go")
    (exchange,) = session.every("list_exchanges")
    by_tool, by_cell = exchange["artifacts"]
    assert (by_tool["source"], by_tool["version"], by_tool["turn_id"]) == ("tool", 2, turn["turn_id"])
    assert by_tool["call_id"] == session.messages("tool")[0]["call_id"]
    assert (by_cell["path"], by_cell["cell_id"]) == ("b.txt", exchange["cells"][0]["cell_id"])
    session.call("restore_artifact", path="notes.md", version=1)
    assert (session.workspace / "notes.md").read_text() == "mine"


def test_children_side_by_side_each_get_the_file_that_they_name(session, model):
    def child(request):
        task = text_of(request["messages"][1]).splitlines()[-1]
        has_run = any(message["role"] == "assistant" for message in request["messages"])
        both = "while len(glob.glob({!r})) < 2: time.sleep(0.01)".format
        meet = f"import glob, time\nopen('.cache/{task}', 'w').close()\n{both('.cache/*')}"
        write = f"open('{task}.txt', 'w').write('{task}')\n{both('*.txt')}"
        return "Done." if has_run else fence(f"{meet}\n{write}")

    (session.workspace / ".cache").mkdir()
    model.says(child)
    session.prints("host.delegate(['left', 'right'])")
    for name in ("left", "right"):
        assert f"open('{name}.txt'" in session.call("get_lineage", path=f"{name}.txt")["code"]


def test_a_change_made_while_the_app_was_closed_survives_the_next_cell(launch, tmp_path):
    first = launch()
    session = in_place(first, tmp_path / "study", {"raw/data.csv": "old", "gone.csv": "x"})
    first.quit()
    session.put({"raw/data.csv": "new"})
    session = launch().open(session.id)
    session.prints("import shutil; shutil.rmtree('raw')")
    session.call("restore_artifact", path="raw/data.csv", version=2)
    assert (session.workspace / "raw/data.csv").read_text() == "new"
    assert sorted(os.listdir(session.workspace)) == ["gone.csv", "raw"]


def test_files_beyond_the_budget_are_protected_until_the_user_says_otherwise(launch, model, tmp_path):
    files = {"small.txt": "s", "big.bin": "b" * 200} | {f"many/{n}.txt": str(n) * 200 for n in range(30)}
    session = in_place(launch(ASSAY_KEEP_BYTES="100", ASSAY_KEEP_FILES="20"), tmp_path / "study", files)
    session.app.allow = False
    model.says(
        [call("write_file", path="x/../big.bin", content=""), call("write_file", path="many/1.txt", content="")], "."
    )
    session.ask("Go")
    assert ["did not allow" in result for result in tool_results(model.requests[-1])] == [True, True]
    assert "did not allow" in session.run("host.edit_file('many/1.txt', '1', '2')")["error"]
    if session.call("kernel_status")["sandbox"] == "none":
        pytest.skip("only a sandbox can protect files")
    protection = session.call("get_protection")
    assert (protection["read_only"], protection["kept_files"]) == (["big.bin", "many"], 1)
    for code in ("open('big.bin', 'w')", "import os; os.remove('many/1.txt')"):
        assert session.run(code)["status"] == "error"
    with refused("invalid", "many"):
        session.call("unprotect", path="many/1.txt")
    protection = session.call("unprotect", path="big.bin")
    assert (protection["read_only"], protection["unprotected"]) == (["many"], ["big.bin"])
    session.prints("open('big.bin', 'w').write('small now')")
    with refused("unavailable", "no copy"):
        session.call("restore_artifact", path="big.bin", version=1)


def test_with_no_sandbox_they_are_named_and_folded_into_folders(launch, tmp_path):
    files = {f"reads/{n}.bam": "large" for n in range(100)} | {"one.bam": "large"}
    session = in_place(launch(ASSAY_SANDBOX="none", ASSAY_KEEP_FILE_BYTES="4"), tmp_path / "study", files)
    protection = session.call("get_protection")
    assert (protection["read_only"], protection["unprotected"]) == ([], ["one.bam", "reads"])


def test_a_large_result_is_recorded_without_a_copy_and_is_replaced_after_a_yes(launch, home):
    session = launch(ASSAY_KEEP_FILE_BYTES="10").create()
    session.app.allow = True
    for size in (11, 12):
        session.prints(f"open('big', 'w').write('x' * {size})")
        session.call("stop_kernel")
    assert [(one["size"], one["sha256"], one["is_kept"]) for one in versions(session)] == [
        (11, None, False),
        (12, None, False),
    ]
    assert copies(home) == []


def test_pruning_keeps_the_user_s_files_and_the_latest_and_deleting_frees_the_rest(app, session, home):
    session.put({"data": "mine"})
    for text in ("old result", "new"):
        session.prints(f"open('data', 'w').write({text!r})")
    before = app.call("get_disk_use")
    assert (before["versions"], before["prunable"]) == (17, 10)
    assert app.call("prune")["versions"] == 7 and copies(home) == [b"mine", b"new"]
    assert list((home / "caches").iterdir()), "a running kernel keeps its cache"
    with refused("unavailable", "pruned"):
        session.call("restore_artifact", path="data", version=2)
    session.call("delete_session")
    assert copies(home) == [] and app.call("prune")["caches"] == 0


def test_a_bad_restore_is_refused_and_changes_nothing(session, home):
    session.prints("open('a', 'w').write('one')")
    next(file for file in (home / "store/blobs").rglob("*") if file.is_file()).write_text("rot")
    session.prints("open('a', 'w').write('two')")
    for kind, words, path, version in [
        ("unavailable", "damaged", "a", 1),
        ("not_found", "1 to 2", "a", 3),
        ("not_found", "no versions", "../a", 1),
    ]:
        with refused(kind, words):
            session.call("restore_artifact", path=path, version=version)
    assert {file.name: file.read_text() for file in session.workspace.iterdir()} == {"a": "two"}
