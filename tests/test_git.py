"""Git's marks, which run nothing that a repository names, and the cards for what the user's next commit would run."""

import os
import subprocess
import sys

import pytest

from harness import consent
from harness.consent import cards, git, make_repository, put

project, start, fixed = consent.project, consent.start, consent.fixed
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a supervisor")


def marks(session):
    return {file["path"] + "/" * file["folder"]: file["status"] for file in session.call("git_status")["files"]}


def test_each_path_of_a_subfolder_gets_its_mark(project, launch):
    app = launch()
    put(project, {f"lab/{name}": name for name in ("same", "changed é.txt", "gone", "both")})
    put(project, {".gitignore": "*.log\nbuild/\n", "outside": ""})
    session = app.create(workspace=str(project / "lab"))
    assert session.call("git_status") is None

    git(project, "init", "-b", "trunk")
    assert session.call("git_status")["commit"] is None and set(marks(session).values()) == {"untracked"}
    git(project, "add", ".")
    git(project, "commit", "-m", "one")
    git(project, "branch", "other")
    for branch in ("other", "trunk"):
        git(project, "checkout", branch)
        put(project, {"lab/both": branch})
        git(project, "commit", "-am", branch)
    with pytest.raises(subprocess.CalledProcessError):
        git(project, "merge", "other")
    (project / "lab/gone").unlink()
    new = ("changed é.txt", "staged", "new/a", "new/b.log", "build/a", "private")
    put(project, {f"lab/{name}": "new" for name in new} | {"outside": "new", ".git/info/exclude": "private"})
    git(project, "add", "lab/staged")

    status = session.call("git_status")
    assert (status["branch"], status["commit"]) == ("trunk", git(project, "rev-parse", "HEAD").strip())
    assert marks(session) == {
        "both": "conflicted",
        "changed é.txt": "modified",
        "gone": "deleted",
        "staged": "added",
        "new/": "untracked",
        "new/b.log": "ignored",
        "build/": "ignored",
        "private": "ignored",
    }
    assert app.create(workspace=str(project / "lab/build")).call("git_status") is None

    git(project, "worktree", "add", "--detach", "../linked", "other")
    put(project.parent, {"linked/outside": "new"})
    linked = app.create(workspace=str(project.parent / "linked"))
    assert linked.call("git_status")["branch"] is None and marks(linked) == {"outside": "modified"}


@pytest.mark.skipif(sys.platform == "win32", reason="the programs are shell scripts")
def test_marks_run_no_program_of_the_repository_and_leave_its_index_alone(user_home, project, launch):
    make_repository(project)
    put(project, {"other.txt": "a", ".gitattributes": "notes.txt filter=own\nother.txt filter=users\n"})
    git(project, "add", ".")
    git(project, "commit", "-m", "attributes")
    ran = user_home / "ran"
    for name in ("monitor", "filter", "users-filter", ".git/hooks/post-index-change"):
        put(project, {name: f"#!/bin/sh\necho {name} >> {ran}\n" + "cat\n" * ("filter" in name)})
        (project / name).chmod(0o755)
    git(project, "config", "core.fsmonitor", "./monitor")
    git(project, "config", "filter.own.clean", "./filter")
    put(user_home, {".gitconfig": '[filter "users"]\nclean = ./users-filter\n', ".config/git/ignore": "*filter"})
    for name in ("notes.txt", "other.txt"):
        os.utime(project / name, (1, 1))
    index = (project / ".git/index").read_bytes()

    env = {"HOME": str(user_home), "XDG_CONFIG_HOME": ""}
    session = launch(**env).create(workspace=str(project))
    assert marks(session) == {"monitor": "untracked", "filter": "ignored", "users-filter": "ignored"}
    assert not ran.exists() and (project / ".git/index").read_bytes() == index
    subprocess.run(["git", "status"], cwd=project, env=os.environ | env, capture_output=True, check=True)
    assert set(ran.read_text().split()) == {"monitor", "filter", "users-filter", ".git/hooks/post-index-change"}

    assert launch(PATH=str(project)).open(session.id).call("git_status") is None


def add_hooks(project):
    make_repository(project)
    put(project, {"scripts/check": "true", "hooks/pre-push": "true", ".pre-commit-config.yaml": "repos: []"})
    (project / "hooks/pre-commit").symlink_to("../scripts/check")
    git(project, "config", "core.hooksPath", "hooks")
    git(project, "config", "include.path", "../team.gitconfig")


@linux_only
def test_a_cell_asks_before_it_changes_what_the_next_commit_runs(start, project):
    add_hooks(project)
    session = start()
    targets = {
        "hooks/post-commit": "hooks",
        "scripts/check": "scripts/check",
        ".pre-commit-config.yaml": ".pre-commit-config.yaml",
        "team.gitconfig": "team.gitconfig",
        ".git/config": ".git",
    }
    for number, path in enumerate(targets):
        session.run(f"!touch result{number} scripts/result{number}; echo changed > {path}")
        assert not (project / path).exists() or "changed" not in (project / path).read_text()
    session.run("!mv scripts old")
    assert [target for _, target in cards(session)] == [*targets.values(), "scripts/check"]
    assert len(list(project.glob("**/result*"))) == 2 * len(targets)


@linux_only
def test_a_cell_asks_before_it_makes_the_workspace_a_repository(start, project):
    session = start()
    session.run("!git init -q prepared; touch result; mv prepared/.git .git; cp prepared/.git/HEAD HEAD")
    assert cards(session) == [("write", ".git"), ("write", "HEAD")]
    assert sorted(os.listdir(project)) == ["prepared", "result"]
    session.app.allow = True
    session.prints("!git init -q && echo >> .git/config")
    assert cards(session)[2:] == [("write", ".git")] * 2, "a yes to git is none to the shell"


@linux_only
def test_a_sandbox_that_cannot_ask_keeps_hooks_read_only(fixed, project):
    add_hooks(project)
    fixed.run("!echo changed > hooks/pre-push; echo changed > scripts/check; echo changed > notes.txt")
    texts = [(project / path).read_text() for path in ("hooks/pre-push", "scripts/check", "notes.txt")]
    assert texts == ["true", "true", "changed\n"]
