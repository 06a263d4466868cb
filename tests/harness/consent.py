"""Sessions in a made-up home folder, for the tests of the `read` and `write` cards."""

import subprocess

import pytest

from harness.fakes import fence

LARGE = "x" * 2000
SMALL_LIMIT = {"ASSAY_KEEP_FILE_BYTES": "1000", "ASSAY_LINK_ABOVE_BYTES": "1000"}


@pytest.fixture
def project(user_home):
    (user_home / "project").mkdir()
    return user_home / "project"


@pytest.fixture(params=["bubblewrap", "landlock"])
def start(request, user_home, project, launch):
    """A session in `project` whose user says no, unless the test changes that."""

    def start(**env):
        app = launch(**{"HOME": str(user_home), "ASSAY_SANDBOX": request.param} | SMALL_LIMIT | env)
        if app.call("sandbox_status")["name"] != request.param:
            pytest.skip(f"{request.param} does not work on this computer")
        app.allow = False
        return app.create(workspace=str(project))

    return start


@pytest.fixture
def fixed(user_home, project, launch):
    """As on macOS, the sandbox cannot ask while a cell runs."""
    app = launch(HOME=str(user_home), ASSAY_SUPERVISOR="off", **SMALL_LIMIT)
    if app.call("sandbox_status")["name"] != "bubblewrap":
        pytest.skip("bubblewrap does not work on this computer")
    app.allow = False
    return app.create(workspace=str(project))


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def cards(session):
    return [(asked["kind"], asked["target"]) for asked in session.events("await_permission")]


def git(folder, *words):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def make_repository(folder):
    git(folder, "init")
    for text in ("one", "two"):
        put(folder, {"notes.txt": text})
        git(folder, "add", ".")
        git(folder, "commit", "-m", text)


def turn(session, model, *steps):
    model.says(*(fence(step) if isinstance(step, str) else step for step in steps), "Done.")
    return session.ask("Go on")
