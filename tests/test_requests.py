"""What Assay asks the user: input, hosts and code without a sandbox. And cells that run for long."""

import subprocess

import pytest

from harness.client import BINARY, PATIENCE_S, WAITS, app_environment, refused, stream, until
from harness.fakes import Raw, fence


def fetch(site, times=1):
    return f"import urllib.request\nfor _ in range({times}): print(urllib.request.urlopen('{site.url}').read())"


def waiting(session):
    return until(lambda: session.every("list_requests"), "a request")[0]


def test_a_prompt_waits_for_its_answer(session):
    reply = session.send("run_repl", code="print(input('Mass? ') * 2)")
    request = waiting(session)
    assert (request["type"], request["prompt"], request["password"]) == ("input_request", "Mass? ", False)
    session.call("answer_input", text="数", request_id=request["request_id"])
    assert stream(reply.result(PATIENCE_S)["cell"]).endswith("数数\n")
    with refused("not_found", "waiting"):
        session.call("answer_input", text="late")


def test_an_interrupt_withdraws_the_prompt(session):
    reply = session.send("run_repl", code="input()")
    request = waiting(session)
    session.call("interrupt")
    assert reply.result(PATIENCE_S)["cell"]["status"] == "interrupted"
    assert session.every("list_requests") == []
    assert [event["request_id"] for event in session.events("request_closed")] == [request["request_id"]]


def test_a_listed_question_names_the_agent_that_asks(session, model):
    model.says(fence("input()"), "Done.")
    reply = session.send("run_message", text="Go")
    assert waiting(session)["agent_id"] == session.id
    session.call("answer_input", text="")
    assert reply.result(PATIENCE_S)["status"] == "completed"


def test_a_password_is_never_stored(session, home):
    session.app.inputs = ["made-up-" + "password"]
    assert session.prints("import getpass; print(len(getpass.getpass()))").endswith("16")
    session.app.quit()
    assert not [file for file in home.rglob("*") if file.is_file() and b"made-up-password" in file.read_bytes()]


def test_a_yes_without_remember_lasts_for_the_cell(session, site):
    site.says(Raw(b"reached"))
    session.app.allow = True
    session.prints(fetch(site, times=3))
    assert len(session.events("await_permission")) == 1
    session.prints(fetch(site))
    assert len(session.events("await_permission")) == 2


@pytest.mark.parametrize("remember, reaches_others", [("session", False), (True, False), ("always", True)])
def test_a_remembered_yes_holds_until_it_is_revoked(launch, site, remember, reaches_others):
    site.says(Raw(b"reached"))
    session = launch().create()
    reply = session.send("run_repl", code=fetch(site))
    session.app.call("answer_permission", request_id=waiting(session)["request_id"], allow=True, remember=remember)
    assert reply.result(PATIENCE_S)["cell"]["status"] == "ok"
    session.app.quit()

    app = launch()
    app.allow = False
    session = app.open(session.id)
    assert session.run(fetch(site))["status"] == "ok"
    assert (app.create().run(fetch(site))["status"] == "ok") == reaches_others
    (grant,) = app.every("list_grants")
    app.call("revoke_grant", grant_id=grant["grant_id"])
    assert session.run(fetch(site))["status"] == "error"


@pytest.mark.parametrize(
    "kind, target, cause",
    [
        ("variable", "TOKEN=1", "name"),
        ("variable", "ASSAY_API_KEY", "Assay's own"),
        ("port", "db.example.org", "port"),
        ("network", "*.example.org", "one host"),
        ("install", "numpy", "each time"),
    ],
)
def test_a_bad_grant_is_refused(app, kind, target, cause):
    with refused("invalid", cause):
        app.call("add_grant", kind=kind, target=target)
    assert app.every("list_grants") == []


def test_without_a_sandbox_the_models_code_needs_a_yes(launch, model):
    app = launch(ASSAY_SANDBOX="none")
    app.allow_unsandboxed = None
    session = app.create(project_id="birds")
    assert session.prints("print('the user is not asked')")

    def ask(**answer):
        model.says(fence("open('ran', 'w').close()"), "Done.")
        reply = session.send("run_message", text="Go")
        request = waiting(session)
        assert (request["kind"], request["detail"]) == ("unsandboxed", "open('ran', 'w').close()")
        app.call("answer_permission", request_id=request["request_id"], **answer)
        assert reply.result(PATIENCE_S)["status"] == "completed"
        return (session.workspace / "ran").exists()

    assert not ask(allow=False)
    assert "did not allow" in model.heard()
    assert ask(allow=True, remember="project")
    other = app.create(project_id="birds")
    model.says(fence("1"), "Done.")
    other.ask("Go")
    assert other.events("await_permission") == []


def test_a_long_cell_tells_the_user_and_goes_on(launch, model):
    session = launch(ASSAY_LONG_CELL_S="0").create()
    model.says(fence("import os, time\nwhile not os.path.exists('go'): time.sleep(0.01)"), "Done.")
    reply = session.send("run_message", text="Go")
    until(lambda: session.events("notebook_cell_long"), "the notice")
    session.put({"go": ""})
    assert reply.result(PATIENCE_S)["status"] == "completed"
    assert session.every("list_cells")[0]["status"] == "ok"


def execute(home, script, code, *options, typed=""):
    script.write_text(code)
    command = [BINARY, "exec", script, *options]
    return subprocess.run(
        command, env=app_environment(home), input=typed, capture_output=True, text=True, timeout=PATIENCE_S, check=False
    )


def test_an_unattended_cell_times_out(home, tmp_path, launch):
    done = execute(home, tmp_path / "long.py", WAITS, "--cell-timeout", "1")
    assert done.returncode == 1 and "time limit" in done.stderr
    app = launch()
    session = app.open(app.every("list_sessions")[0]["session_id"])
    assert session.every("list_attempts")[0]["terminal_state"] == "timed_out"


def test_with_no_terminal_input_is_read_and_permission_is_denied(home, tmp_path, site):
    done = execute(home, tmp_path / "ask.py", "print(input().upper())\n" + fetch(site), typed="typed\n")
    assert done.returncode == 1 and "TYPED" in done.stdout and "denied" in done.stderr
    assert site.paths == []
