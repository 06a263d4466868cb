"""With the home folder as the workspace, nothing reaches the places that the sandbox hides from cells."""

import sys
import zipfile

import pytest

from harness.client import Session, refused
from harness.fakes import call, tool_results

KEY = "made-up-contents-of-a-key"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it makes links")


@pytest.fixture
def session(user_home, launch):
    keys = [".ssh/id_ed25519", ".config/gh/hosts.csv", "dotfiles/netrc.txt", "assay/notes.txt"]
    files = dict.fromkeys(keys, f"a,b\n{KEY},1\n") | {"data.csv": "a,b\nmade-up,1\n", ".config/plain.txt": "x"}
    for name, text in files.items():
        (user_home / name).parent.mkdir(parents=True, exist_ok=True)
        (user_home / name).write_text(text)
    (user_home / ".netrc").symlink_to(user_home / "dotfiles/netrc.txt")
    (user_home / "shortcut").symlink_to(".ssh")
    return launch(HOME=str(user_home), ASSAY_HOME=str(user_home / "assay")).create(workspace=str(user_home))


HIDDEN = [".ssh/id_ed25519", "shortcut/id_ed25519", ".config/../.config/gh/hosts.csv", "dotfiles/netrc.txt"]
HIDDEN += ["assay/notes.txt"]


def test_no_tool_reads_or_changes_a_key(session, model):
    arguments = {
        "read_file": {},
        "preview_table": {},
        "grep": {"pattern": "made"},
        "write_file": {"content": ""},
        "edit_file": {"old": "a,b", "new": ""},
    }
    calls = [call(tool, path=path, **more) for path in HIDDEN for tool, more in arguments.items()]
    model.says([*calls, call("write_file", path=".aws/not-made-yet", content="x"), call("list_dir", path=".ssh")], "")
    session.ask("Go on " + " ".join(f"@{path}" for path in HIDDEN))
    results = tool_results(model.requests[1])
    assert len(results) == len(calls) + 2 and [text for text in results if "place for keys" not in text] == []
    assert KEY not in str(model.requests) and 'netrc.txt\\" (' not in str(model.requests)
    assert all((session.workspace / path).read_text() == f"a,b\n{KEY},1\n" for path in HIDDEN)


def test_searches_and_listings_pass_over_keys(session):
    found = session.prints(
        "print(host.grep('made-up'), host.grep('made-up', '.*/**'), host.glob('.*/**'), host.list_dir())"
    )
    assert "data.csv" in found and ".config/plain.txt" in found
    assert [word for word in (KEY, ".ssh", "hosts.csv", "shortcut", "'assay'") if word in found] == []


def test_versions_forks_and_packages_hold_no_key(session, tmp_path):
    session.prints("1")
    session.put({".aws/credentials": KEY, ".bash_history": KEY})
    session.prints("2")
    assert sorted(version["path"] for version in session.every("list_artifacts")) == [".config/plain.txt", "data.csv"]
    with refused("denied", "place for keys"):
        session.call("read_text", path=".ssh/id_ed25519")
    fork = Session(session.app, session.call("fork_session"))
    assert sorted(path.name for path in fork.workspace.rglob("*") if path.is_file()) == ["data.csv", "plain.txt"]
    session.call("export_session", path=str(tmp_path / "a.assay"))
    with zipfile.ZipFile(tmp_path / "a.assay") as package:
        files = [name for name in package.namelist() if name.startswith(("workspace/", "blobs/"))]
    assert sorted(files) == ["workspace/.config/plain.txt", "workspace/data.csv"]


def test_a_job_takes_no_key(session):
    session.app.call("save_compute", name="here", kind="shell")
    session.app.allow = True
    for path in (".ssh", "shortcut/id_ed25519", "assay/notes.txt"):
        assert "place for keys" in session.run(f"host.submit_job('here', 'true', inputs=['{path}'])")["error"]


def test_a_report_embeds_no_key_as_a_picture(session, tmp_path):
    (session.workspace / "figure.png").symlink_to(".ssh/id_ed25519")
    session.call("insert_cell", code="![a](figure.png)", kind="markdown")
    session.call("export_report", path=str(tmp_path / "a.html"))
    assert "data:image" not in (tmp_path / "a.html").read_text(encoding="utf-8")
