"""Undo takes back the turn's own changes, all of them, and no others."""

import os

import pytest

from harness.client import PATIENCE_S, refused, until
from harness.fakes import call, fence
from harness.undoing import SETTINGS, WAIT, files, linux, turn, turn_around, undo, unix, versions


@pytest.fixture(params=SETTINGS)
def anywhere(request, launch):
    return launch(**SETTINGS[request.param]).create()


@pytest.fixture
def unsupervised(launch):
    return launch(**SETTINGS["scan"]).create()


@pytest.fixture
def supervised(session):
    session.prints("1")
    if session.call("kernel_status")["sandbox"] not in ("bubblewrap", "landlock"):
        pytest.skip("only Linux's sandboxes see every system call")
    return session


CHANGES = {
    "python": """import os, shutil
os.makedirs('out', exist_ok=True); open(f'out/{6 * 7}', 'w').write(open('paper.tex').read())
open('a' + '.txt', 'a').write('!'); os.rename('r' + 'aw', 'moved'); shutil.rmtree('o' + 'ld')""",
    "r": """dir.create('out'); cat(readLines('paper.tex', warn = FALSE), file = file.path('out', 6 * 7))
cat('!', file = paste0('a', '.txt'), append = TRUE); file.rename(paste0('r', 'aw'), 'moved')
unlink(paste0('o', 'ld'), recursive = TRUE)""",
}


@pytest.mark.parametrize("language", CHANGES)
def test_the_turn_s_changes_go_and_the_user_s_stay(anywhere, model, language):
    before = {"paper.tex": "draft", "a.txt": "a", "raw/1.csv": "1", "old/2.csv": "2"}
    anywhere.put(before)
    mine = {"paper.tex": "an hour of writing", "out/notes.md": "mine"}
    turn_around(anywhere, model, lambda: anywhere.put(mine), before=CHANGES[language], language=language)
    assert files(anywhere) == mine | {"a.txt": "a!", "moved/1.csv": "1", "out/42": "draft"}
    undo(anywhere)
    assert files(anywhere) == before | mine
    assert [one["source"] for one in versions(anywhere, "paper.tex")] == ["found", "found"]
    inputs = anywhere.call("get_lineage", path="out/42")["inputs"]
    assert [one["version"] for one in inputs if one["path"] == "paper.tex"] == [1]


def test_another_session_s_results_stay(anywhere, model, tmp_path):
    (folder := tmp_path / "study").mkdir()
    ours, theirs = (anywhere.app.create(workspace=str(folder)) for _ in range(2))
    other = "open('theirs.csv', 'w').write('t')"
    turn_around(ours, model, lambda: theirs.prints(other), before="open('ours.csv', 'w').write('o')")
    undo(ours)
    assert files(ours) == {"theirs.csv": "t"}


def test_a_save_in_the_editor_is_neither_input_nor_result(anywhere, model):
    anywhere.put({"notes.md": "one"})

    def save():
        stamp = anywhere.call("read_text", path="notes.md")["stamp"]
        anywhere.call("save_text", path="notes.md", text="two", stamp=stamp)

    turn_around(anywhere, model, save, after="open('out.txt', 'w').close()")
    assert versions(anywhere, "out.txt")[0]["inputs"] == []
    assert [one["source"] for one in versions(anywhere, "notes.md")] == ["found", "edited"]
    assert undo(anywhere)["notes"] == [] and files(anywhere) == {"notes.md": "two"}


@unix
def test_a_change_of_unknown_author_is_listed_kept_and_reverted_on_request(unsupervised, model):
    session = unsupervised
    session.put({"data.txt": "old"})
    done = turn(session, model, "!echo new | tee data.txt other$((6*7)).txt > said.txt")
    changed = files(session)
    with refused("not_found", "Undo the turn first"):
        session.call("revert_unattributed", turn_id=done["turn_id"])
    left = undo(session)
    assert left["unattributed"] == ["data.txt", "other42.txt"] and "data.txt, other42.txt" in left["notes"][0]
    assert files(session) == {"data.txt": "new\n", "other42.txt": "new\n"}
    reverted = session.call("revert_unattributed", turn_id=done["turn_id"])["undo"]
    assert (files(session), reverted["notes"], "unattributed" in reverted) == ({"data.txt": "old"}, [], False)
    session.app.call("prune")
    session.call("redo_turn")
    assert files(session) == changed


def test_prune_keeps_what_another_program_saved_during_a_cell(anywhere):
    anywhere.put({"paper.tex": "draft"})
    reply = anywhere.send("run_repl", code="name = 'paper.tex'\n" + WAIT["python"])
    anywhere.printed_live("waiting")
    anywhere.put({"paper.tex": "mine", ".cache/go": ""})
    reply.result(PATIENCE_S)
    anywhere.prints("open(name, 'w').close()")
    anywhere.app.call("prune")
    assert anywhere.call("read_text", path="paper.tex", version=2)["text"] == "mine"


def test_a_subprocess_s_changes_go_with_no_question(supervised, model):
    before = {"data.txt": "old", "raw/1.csv": "1"}
    supervised.put(before)
    code = "!sed -i s/old/new/ d*.txt; mv raw moved; for n in 1 2 3; do echo $n >> log; done"
    turn_around(supervised, model, lambda: supervised.put({"mine.txt": "m"}), before=code)
    assert undo(supervised)["notes"] == [] and files(supervised) == before | {"mine.txt": "m"}


@linux
@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
def test_a_folder_that_was_made_elsewhere_and_an_atomic_save_go_back(launch, model, sandbox):
    session = launch(ASSAY_SANDBOX=sandbox).create()
    code = """import os, shutil, tempfile
made = tempfile.mkdtemp(); open(f'{made}/a', 'w').close(); shutil.move(made, 'out')
for n in range(3):
    with open('draft', 'w') as file: file.write(str(n)); os.replace('draft', 'saved')"""
    turn(session, model, code)
    assert files(session) == {"out/a": "", "saved": "2"}
    assert undo(session)["notes"] == [] and os.listdir(session.workspace) == []


def test_a_result_that_the_user_edited_during_the_same_cell_is_left(supervised, model):
    code = "open('report.md', 'w').write('theirs')"
    turn_around(supervised, model, lambda: supervised.put({"report.md": "mine"}), before=code)
    assert undo(supervised)["unattributed"] == ["report.md"] and files(supervised) == {"report.md": "mine"}


def test_a_save_that_the_same_cell_then_overwrites_comes_back(supervised, model):
    supervised.put({"paper.tex": "draft"})

    def save():
        supervised.put({"paper.tex": "mine"})
        until(lambda: len(versions(supervised, "paper.tex")) == 2, "the copy")

    turn_around(supervised, model, save, after="open('paper.tex', 'w').write('theirs')")
    undo(supervised)
    assert files(supervised) == {"paper.tex": "mine"}


def test_a_file_that_one_cell_changes_twice_goes_all_the_way_back(anywhere, model):
    before = {"a": "a", "raw/b": "b"}
    anywhere.put(before)
    turn(
        anywhere, model, "import os; os.rename('raw', 'new')\nfor name in 'a', 'new/b', 'a': open(name, 'a').write('!')"
    )
    assert undo(anywhere)["notes"] == [] and files(anywhere) == before


def test_a_result_is_reproduced_from_the_input_that_was_read(session):
    session.put({"in.txt": "read"})

    def save():
        stamp = session.call("read_text", path="in.txt")["stamp"]
        session.call("save_text", path="in.txt", text="saved later", stamp=stamp)

    code = "import os, time\ntext = open('in.txt').read()\nprint('waiting', flush=True)\n"
    code += "while os.path.exists('.cache/hold'): time.sleep(0.01)\nopen('out.txt', 'w').write(text)"
    session.put({".cache/hold": ""})
    reply = session.send("run_repl", code=code)
    session.printed_live("waiting")
    save()
    (session.workspace / ".cache/hold").unlink()
    reply.result(PATIENCE_S)
    assert [one["version"] for one in session.call("get_lineage", path="out.txt")["inputs"]] == [1]
    assert session.call("reproduce", path="out.txt")["verdict"] == "identical"


def test_tools_and_host_calls_are_the_turn_s(anywhere, model):
    model.says(call("write_file", path="a/b.txt", content="b"), fence("host.write_file('c' + '/d.txt', 'd')"), "Done.")
    anywhere.ask("Go on")
    assert undo(anywhere)["notes"] == [] and os.listdir(anywhere.workspace) == []


def test_native_writers_and_readers_are_seen_by_the_worker(unsupervised, model):
    unsupervised.prints("import pyarrow as pa, pyarrow.parquet as pq\nname = 't.parquet'")
    unsupervised.prints("pq.write_table(pa.table({'x': [1]}), name)")
    unsupervised.prints("open('n.txt', 'w').write(str(len(pq.read_table(name))))")
    assert versions(unsupervised, "n.txt")[0]["inputs"] == ["t.parquet"]
    turn(unsupervised, model, "pq.write_table(pa.table({'x': [2]}), name)")
    assert undo(unsupervised)["notes"] == [] and unsupervised.prints("print(pq.read_table(name)[0][0])") == "1"


@pytest.mark.parametrize(
    "language, code",
    [
        ("python", "import glob; open('sum', 'w').write(''.join(open(f).read() for f in glob.glob('data/*')))"),
        ("python", "open('sum', 'w').write(''.join(open(f'data/{n}.txt').read() for n in (1, 2)))"),
        ("r", "cat(sapply(list.files('data', full.names = TRUE), scan, quiet = TRUE), file = 'sum')"),
        pytest.param("python", "!cat data/*.txt > sum", marks=unix),
    ],
)
def test_inputs_with_computed_paths_are_recorded(anywhere, language, code):
    anywhere.put({"data/1.txt": "1", "data/2.txt": "2", "unread.txt": "3"})
    anywhere.prints(code, language)
    assert [(one["source"], one["inputs"]) for one in versions(anywhere, "sum")] == [
        ("cell", ["data/1.txt", "data/2.txt"])
    ]


@unix
def test_permissions_folders_and_new_links_go_back(anywhere, model):
    def tree():
        return {path.name: path.lstat().st_mode for path in anywhere.workspace.rglob("*")}

    anywhere.put({"run.sh": "ls", "edited.sh": "ls", "gone.sh": "ls"})
    for name in ("empty/inner", "private"):
        (anywhere.workspace / name).mkdir(0o700, parents=True)
    anywhere.prints("import os, shutil")
    for name in ("run.sh", "edited.sh", "gone.sh"):
        (anywhere.workspace / name).chmod(0o755)
    before = tree()
    code = """os.chmod('run.sh', 0o600); os.chmod('private', 0o755); os.remove('gone.sh'); shutil.rmtree('empty')
open('draft', 'w').write('pwd'); os.replace('draft', 'edited.sh')
os.makedirs('new/inside'); os.symlink('run.sh', 'ln')"""
    turn(anywhere, model, code)
    after = tree()
    assert undo(anywhere)["notes"] == [] and tree() == before
    anywhere.call("redo_turn")
    assert tree() == after


@unix
def test_both_names_of_a_hard_link_go_back(session, model):
    session.put({"a": "old"})
    os.link(session.workspace / "a", session.workspace / "b")
    session.app.allow = True
    turn(session, model, "open('a', 'w').write('new')")
    undo(session)
    assert files(session) == {"a": "old", "b": "old"}


@pytest.mark.parametrize("ran_again", [False, True])
def test_run_all_passes_over_undone_cells(session, model, ran_again):
    def run_all():
        return [cell["code"] for cell in session.call("run_cells", restart=True)["cells"]]

    session.prints("x = 1")
    turn(session, model, "x = 2")
    if ran_again:
        run_all()
    undo(session)
    entry = session.every("list_notebook")[-1]
    assert entry["cell"]["cell_id"] in session.call("list_undone_cells")["cell_ids"]
    assert run_all() == ["x = 1"]
    session.call("redo_turn")
    assert session.call("list_undone_cells")["cell_ids"] == []
    undo(session)
    session.call("run_cells", entry_ids=[entry["entry_id"]])
    assert run_all() == ["x = 1", "x = 2"]


@pytest.mark.parametrize("by", ["cell_id", "turn_id"])
def test_deleted_files_are_listed_and_restored_at_once(session, model, by):
    before = {f"raw/{n:02}.csv": str(n) for n in range(31)}
    session.put(before | {"a.txt": "renamed"})
    done = turn(session, model, "import os, shutil; shutil.rmtree('raw'); os.rename('a.txt', 'b.txt')")
    (deletion,) = session.call("list_deletions")["deletions"]
    assert (deletion["count"], deletion["paths"], deletion["turn_id"]) == (31, list(before), done["turn_id"])
    assert session.events("deletions_changed")
    session.put({"raw/00.csv": "mine"})
    assert session.call("restore_deleted", **{by: deletion[by]}) == {"count": 30, "notes": []}
    assert files(session) == before | {"raw/00.csv": "mine", "b.txt": "renamed"}
    assert session.call("list_deletions")["deletions"] == []
    with refused("not_found", "still missing"):
        session.call("restore_deleted", **{by: deletion[by]})
    with refused("invalid", "either"):
        session.call("restore_deleted")
