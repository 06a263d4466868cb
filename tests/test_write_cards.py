"""The `write` card, and ordinary work on files, in each sandbox. Every file here is made up."""

import os
import socket
import subprocess
import sys

import pytest

from harness import consent
from harness.client import PATIENCE_S, until
from harness.consent import LARGE, cards, git, make_repository, put, turn
from harness.fakes import call

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a supervisor")
project, start, fixed = consent.project, consent.start, consent.fixed


@pytest.mark.parametrize(
    "step",
    [
        "!rm -rf .git",
        "!git reset --hard HEAD~1",
        "!mv .git moved",
        "!echo 'echo hello' > .git/hooks/pre-commit",
        "!ln .git/HEAD alias && echo > alias",
        "!ln -s .git/HEAD alias && echo > alias",
        "import os; os.truncate('.git/HEAD', 0)",
        "import os; os.fchmod(os.open('.git/HEAD', os.O_RDONLY), 0)",
        call("write_file", path=".git/HEAD", content=""),
        "host.write_file('.git/config', '')",
    ],
)
def test_a_repository_is_not_changed_after_a_no(start, project, model, step):
    make_repository(project)

    def state():
        files = [path for path in (project / ".git").rglob("*") if path.is_file()]
        return {path: (path.read_bytes(), path.stat().st_mode) for path in files}

    before, session = state(), start()
    turn(session, model, step)
    assert state() == before and cards(session) == [("write", ".git")]
    assert "did not allow changing" in model.heard()


def test_git_looks_unasked_and_commits_after_one_yes(start, project):
    make_repository(project)
    session = start()
    session.prints("!touch notes.txt new.txt")
    assert session.prints("!git diff --stat; git -C . status --short; git log -1 --format=%s") == "?? new.txt\ntwo"
    assert cards(session) == []
    session.app.allow = True
    session.prints("!git add new.txt && git -c user.name=a -c user.email=a@example.org commit -qm three")
    assert git(project, "log", "-1", "--format=%s") == "three\n" and cards(session) == [("write", ".git")]


@pytest.mark.parametrize(
    "code, target",
    [
        ("!rm -r env", "env"),
        ("!echo 'import os' > env/lib/added.pth", "env"),
        ("!rm linked", "linked"),
        ("open('raw/reads.bam', 'w')", "raw/reads.bam"),
        ("!mv raw moved", "raw/reads.bam"),
        ("!echo small > new && mv new raw/reads.bam", "raw/reads.bam"),
    ],
)
def test_what_has_no_copy_is_not_changed_after_a_no(start, project, user_home, code, target):
    session = start()
    session.prints("1")
    put(project, {"env/pyvenv.cfg": "home = /usr/bin", "env/lib/a.py": "1", "raw/reads.bam": LARGE})
    (project / "linked").symlink_to(user_home)
    session.run(code)
    assert cards(session) == [("write", target)]
    assert (project / "raw/reads.bam").read_text() == LARGE and (project / "linked").is_symlink()
    assert [path.name for path in (project / "env/lib").iterdir()] == ["a.py"]


def test_a_turn_changes_its_own_results_and_caches_unasked_but_not_an_earlier_turns(start, project, model):
    put(project, {"env/pyvenv.cfg": "", "env/lib/__pycache__/a.pyc": LARGE, ".cache/a": LARGE, "small.txt": "1"})
    session = start()
    write = f"open('result.bin', 'w').write('{LARGE}')"
    own = "!git init -q new && rm -rf new && mkdir e && touch e/pyvenv.cfg e/a && rm -r e"
    turn(session, model, write, write + "; open('small.txt', 'w')", own, "!rm -r .cache env/lib/__pycache__")
    assert cards(session) == [] and sorted(os.listdir(project)) == ["env", "result.bin", "small.txt"]
    turn(session, model, "open('result.bin', 'w')")
    assert cards(session) == [("write", "result.bin")] and (project / "result.bin").read_text() == LARGE


def test_a_yes_to_git_is_no_yes_to_another_program_or_a_later_cell(start, project, model):
    make_repository(project)
    session = start()
    session.app.allow = True
    turn(session, model, "!git tag a && git tag b && rm .git/description", "!git tag c")
    assert [asked["detail"].split("\n")[-1] for asked in session.events("await_permission")] == [
        "git tag a",
        "rm .git/description",
        "git tag c",
    ]


def test_a_hard_link_and_an_editors_autosaves_ask_and_a_clone_does_not(start, project, user_home):
    make_repository(project)
    put(user_home, {"masses.csv": "original", "project/.ipynb_checkpoints/a.ipynb": "unsaved"})
    os.link(user_home / "masses.csv", project / "masses.csv")
    session = start()
    session.run("!git clone -q . $TMPDIR/clone; echo changed > masses.csv; rm -r .ipynb_checkpoints")
    assert cards(session) == [("write", "masses.csv"), ("write", ".ipynb_checkpoints")]
    assert (user_home / "masses.csv").read_text() == "original" and session.prints(
        "!cat $TMPDIR/clone/notes.txt"
    ) == "two"


def test_a_remembered_yes_covers_that_path_only(start, project):
    put(project, {"a.bam": LARGE, "b.bam": LARGE})
    session = start()
    session.app.allow = None
    reply = session.send("run_repl", code="open('a.bam', 'a').write('y')")
    (asked,) = until(lambda: session.every("list_requests"), "the card")
    assert "too large" in asked["detail"]
    session.call("answer_permission", request_id=asked["request_id"], allow=True, remember="session")
    assert reply.result(PATIENCE_S)["cell"]["status"] == "ok"
    session.app.allow = False
    session.run("!rm a.bam b.bam")
    assert os.listdir(project) == ["b.bam"]


def test_a_file_that_the_user_saves_during_a_cell_is_copied_before_the_cell_overwrites_it(start, project):
    session = start()
    code = "import os, time\nprint('on')\nwhile not os.path.exists('go'): time.sleep(0.01)\nopen('paper.tex', 'w')"
    reply = session.send("run_repl", code=code)
    session.printed_live("on")
    put(project, {"paper.tex": "an hour of writing", "go": ""})
    assert reply.result(PATIENCE_S)["cell"]["status"] == "ok"
    assert session.call("read_text", path="paper.tex", version=1)["text"] == "an hour of writing"


@pytest.mark.parametrize("action", ["chmod 777", "touch", "truncate -s 0", "chattr +d"])
def test_a_file_outside_keeps_its_permissions_and_dates(start, user_home, action):
    put(user_home, {".libraryrc": "settings"})
    before = (user_home / ".libraryrc").stat()
    start().run(f"!{action} ../.libraryrc")
    after = (user_home / ".libraryrc").stat()
    assert (after.st_ctime_ns, after.st_mode, after.st_size) == (before.st_ctime_ns, before.st_mode, before.st_size)


def test_ordinary_file_work_behaves_as_it_does_outside(start, project, tmp_path):
    script = """set -e; umask 027; mkdir -p a/b/; echo 1 > a/b/f; cp -a a c; ln -s b a/l; ln a/b/f h; echo 2 >> a/l/f
mv c/ d; chmod +x h; touch -d 2001-01-01 d/b/f; tar cf t.tar d; rm -r d; tar xf t.tar; rm t.tar
mkfifo p; (echo 3 > p &); cat p; rm p; sh -c 'echo 4 > /dev/stdout' > out; cat /dev/stdin < out
for n in 1 2 3 4 5 6 7 8; do echo $n >> log & done; wait; sort log
printf '#!/bin/sh\\necho 5' > run; chmod 700 run; ./run; cp run "$TMPDIR/run"; "$TMPDIR/run"
mkdir a 2>&1 || true; rmdir a 2>&1 || true; rm absent 2>&1 || true; cat h/ 2>&1 || true
find . -mindepth 1 -printf '%p %M %n\\n' | sort; stat -c %Y d/b/f"""
    (tmp_path / "outside").mkdir()
    options = {"cwd": tmp_path / "outside", "env": os.environ | {"TMPDIR": str(tmp_path)}, "text": True}
    expected = subprocess.check_output(["sh", "-c", script], **options)
    session = start()
    assert session.prints(f"import subprocess; subprocess.run(['sh', '-c', {script!r}]);") == expected.strip()
    assert cards(session) == []


def test_a_socket_that_opens_after_the_kernel_is_out_of_reach(start, user_home):
    session = start()
    session.prints("import socket")
    with socket.socket(socket.AF_UNIX) as server, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as log:
        server.bind(str(user_home / "editor"))
        server.listen()
        log.bind(str(user_home / "log"))
        assert "PermissionError" in session.run("socket.socket(socket.AF_UNIX).connect('../editor')")["error"]
        sending = "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b'', '../log')"
        assert "PermissionError" in session.run(sending)["error"]


def test_a_fixed_sandbox_protects_what_arrives_before_a_turn(fixed, project, model):
    fixed.prints("kept = 1")
    make_repository(project)
    put(project, {"reads.bam": LARGE})
    turn(fixed, model, "!git reset --hard HEAD~1", "print(kept); open('reads.bam', 'w')")
    assert git(project, "log", "--format=%s") == "two\none\n" and (project / "reads.bam").read_text() == LARGE
    assert cards(fixed) == [("write", ".git"), ("write", "reads.bam")]
