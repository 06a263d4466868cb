"""With the home folder as the workspace, nothing reaches the places that the sandbox hides from cells."""

import sys

import pytest

from harness.fakes import call, tool_results

KEY = "made-up-contents-of-a-key"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it makes links")


@pytest.fixture
def session(launch, user_home):
    session = launch(HOME=str(user_home), ASSAY_HOME=str(user_home / "assay")).create(workspace=str(user_home))
    keys = [".ssh/id_ed25519", ".config/gh/hosts.csv", "dotfiles/netrc.txt", "assay/notes.txt"]
    session.put(dict.fromkeys(keys, f"a,b\n{KEY},1\n") | {"data.csv": "a,b\nmade-up,1\n", ".config/plain.txt": "x"})
    (user_home / ".netrc").symlink_to(user_home / "dotfiles/netrc.txt")
    (user_home / "shortcut").symlink_to(".ssh")
    return session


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
    model.says(
        [*calls, call("write_file", path=".ssh/authorized_keys", content="x"), call("list_dir", path=".ssh")], ""
    )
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


def test_a_job_takes_no_key(session):
    session.app.call("save_compute", name="here", kind="shell")
    session.app.allow = True
    for path in (".ssh", "shortcut/id_ed25519", "assay/notes.txt"):
        assert "place for keys" in session.run(f"host.submit_job('here', 'true', inputs=['{path}'])")["error"]
