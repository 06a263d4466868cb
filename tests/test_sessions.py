"""Sessions, their files, and paging."""

from pathlib import Path

import pytest

from harness.client import PATIENCE_S, refused


@pytest.fixture
def study(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study/mass é#%.csv").write_text("g\n3700\n")
    return tmp_path / "study"


def test_a_name_is_kept_as_typed(launch):
    name = "x'); DROP TABLE sessions;-- <b>数据</b> 🧪 ../%s"
    session = launch().create()
    assert session.call("rename_session", name=name)["name"] == name
    assert session.events("session_changed")[-1]["session"]["name"] == name
    with refused("invalid", "empty"):
        session.call("rename_session", name="  ")
    with refused("limit", "500"):
        session.call("rename_session", name="x" * 501)
    session.app.discard()
    assert [one["name"] for one in launch().every("list_sessions")] == [name]


def test_deleting_ends_the_work_and_removes_only_that_session(app):
    kept, session = app.create(), app.create()
    session.put({"result.csv": "1"})
    reply = session.start_waiting()
    session.call("delete_session")
    reply.exception(PATIENCE_S)
    app.assert_no_sidecar()
    assert not session.workspace.exists() and kept.workspace.is_dir() and session.events("session_deleted")
    assert [one["session_id"] for one in app.every("list_sessions")] == [kept.id]
    with refused("not_found", "session"):
        session.run("1")


def test_the_users_own_folder_is_used_in_place_and_never_deleted(app, study):
    session = app.create(workspace=str(study))
    assert session.call("get_session")["in_place"] is True
    session.prints("open('made.txt', 'w').close()")
    session.call("delete_session")
    assert sorted(path.name for path in study.iterdir()) == ["made.txt", "mass é#%.csv"]


def test_the_next_cell_runs_in_the_new_workspace(session, study):
    session.run("kept = 7")
    assert Path(session.call("set_workspace", path=str(study))["workspace"]) == study.resolve()
    assert session.prints("print(open('mass é#%.csv').read().split())") == "['g', '3700']"
    session.call("delete_session")
    assert (study / "mass é#%.csv").exists()


def test_a_workspace_must_exist(app, tmp_path):
    with refused("not_found", "nowhere"):
        app.create(workspace=str(tmp_path / "nowhere"))
    assert app.every("list_sessions") == []


def test_added_files_are_copies_and_never_overwrite(session, study):
    file = study / "mass é#%.csv"
    assert session.call("add_files", paths=[str(file), str(study)])["files"] == [file.name, f"study/{file.name}"]
    file.write_text("changed")
    assert session.call("add_files", paths=[str(file)])["files"] == ["mass é#% (2).csv"]
    assert (session.workspace / file.name).read_text() == "g\n3700\n"
    assert [one["path"] for one in session.call("list_files", path="study")["items"]] == [f"study/{file.name}"]
    with refused("not_found", "gone.csv"):
        session.call("add_files", paths=[str(study / "gone.csv")])
    with refused("denied", "outside"):
        session.call("list_files", path="..")


def test_every_list_pages_in_both_orders(app, model):
    session, *_ = [app.create() for _ in range(5)]
    model.says("Yes.")
    for number in range(5):
        session.run(str(number))
        session.ask(str(number))
        session.put({f"{number}.csv": ""})
    for name in ("sessions", "cells", "attempts", "notebook", "messages", "exchanges", "files"):
        method, scope = f"list_{name}", {} if name == "sessions" else {"session_id": session.id}
        whole = app.call(method, **scope)["items"]
        assert len(whole) == (10 if name == "messages" else 5), name
        assert app.call(method, **scope, limit=2)["items"] == whole[:2], name
        assert app.call(method, **scope, limit=len(whole))["next"] is None, name
        assert app.every(method, **scope, limit=2) == whole, name
        assert app.every(method, **scope, limit=2, order="newest") == whole[::-1], name
    assert [cell["code"] for cell in session.every("list_cells")] == list("01234")


def test_a_cursor_is_not_shifted_by_new_items(app):
    made = [app.create().id for _ in range(3)]
    page = app.call("list_sessions", limit=2, order="newest")
    app.create()
    rest = app.call("list_sessions", order="newest", cursor=page["next"])
    assert [one["session_id"] for one in page["items"] + rest["items"]] == made[::-1]


@pytest.mark.parametrize("name, value", [("limit", 0), ("limit", -1), ("cursor", "nonsense"), ("order", "sideways")])
def test_a_bad_page_is_refused(app, name, value):
    with refused("invalid", name):
        app.call("list_sessions", **{name: value})
