"""What would go out, or come back incomplete, with no sign of it."""

import sys

import pytest

from harness.client import stream
from harness.cluster import ended, log, submit
from harness.fakes import Raw, api_error

needs_local_jobs = pytest.mark.skipif(sys.platform == "win32", reason="Windows runs jobs only over ssh")


def test_a_cell_is_warned_of_failures_in_a_list_of_answers(session, model):
    model.says(lambda request: api_error(400, "No.") if "second" in str(request) else "Yes.")
    assert "llm failed for 1 of 3 items" in stream(session.run("host.llm(['first', 'second', 'third']);"), "stderr")
    assert stream(session.run("host.llm(['first', 'third']);"), "stderr") == ""


def test_a_cell_is_warned_that_a_page_is_a_kept_one(app, session, site):
    app.allow = True
    site.says(Raw(b"Old news", content_type="text/plain"))
    code = f"print(host.web_fetch('{site.url}'))"
    assert stream(session.run(code), "stderr") == ""
    app.call("update_settings", offline=True)
    cell = session.run(code)
    assert "Old news" in stream(cell) and "gave the page as it was at" in stream(cell, "stderr")


def test_the_offline_switch_stops_a_model_that_a_local_server_passes_on(launch, model):
    session = launch(ASSAY_MODEL="large:120b-cloud").create()
    session.app.call("update_settings", offline=True)
    assert "offline" in session.ask("Go")["error"] and model.requests == []


def test_a_session_that_turns_private_loses_its_open_connections(app, session, site):
    if app.call("sandbox_status")["name"] != "bubblewrap":
        pytest.skip("only a network of its own carries plain TCP to a granted port")
    host, port = site.url.removeprefix("http://").split(":")
    session.call("add_grant", kind="port", target=f"{host}:{port}", reach="session")
    code = f"import socket; held = socket.create_connection(('{host}', {port}), 60); print('open'); print(held.recv(1))"
    reply = session.send("run_repl", code=code)
    session.printed_live("open")
    app.call("save_project", project_id="default", private=True)
    cell = reply.result(90)["cell"]
    assert "b''" in stream(cell) or "ConnectionResetError" in cell["error"]


@needs_local_jobs
def test_a_job_gets_the_hidden_files_of_its_data_and_no_env_file(app, session, model):
    app.call("save_compute", name="lab", kind="shell")
    session.put(dict.fromkeys(["a.zarr/.zarray", "a.zarr/0", "a.zarr/.env", "a.zarr/.git/HEAD", ".Rhistory"], "x"))
    job_id = submit(session, model, "find . -type f | sort", inputs=["."])
    ended(session, job_id)
    assert log(session, job_id).split() == ["./a.zarr/.zarray", "./a.zarr/0"]


@needs_local_jobs
def test_a_key_in_the_setup_of_a_place_is_masked(app, session, model):
    app.call("save_compute", name="lab", kind="shell", setup="module load r\nexport LAB_TOKEN=made-up-quartz-0417")
    model.says("Done.")
    session.prints("print(host.list_computes())")
    session.ask("Go")
    assert "module load r" in model.heard() and "quartz" not in model.heard()
