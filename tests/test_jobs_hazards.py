"""Jobs with odd names, odd scripts, large files and bad luck, and what becomes of their folders."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

from harness.client import App, until
from harness.cluster import PASSPHRASE, answer_login, ended, job, log, needs_cluster, own_ssh, submit, use

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows runs jobs only over ssh")
GATE = "for _ in $(seq 1200); do [ -e go ] && break; sleep 0.1; done"
NAMES = ['it\'s "x"', "$(touch pwned)`id`", "two\nlines\n", "-rf", "100%j %s", "[a]*?", "数据 表", "a\\b", "n" * 200]


def place(home, kind="shell", more=""):
    (home / "config.toml").write_text(f'[compute.lab]\nkind = "{kind}"\n{more}')


def open_gate(session, job_id):
    until(lambda: job(session, job_id)["state"] == "running", "the job to run")
    Path(job(session, job_id)["folder"], "go").touch()


@pytest.mark.parametrize("kind", ["shell", pytest.param("slurm", marks=needs_cluster)])
def test_names_stay_text_and_scripts_run_as_written(model, tmp_path, kind):
    (home := tmp_path / "my 100%j data's").mkdir()
    place(home, kind)
    app = App(home, **model.environment(), PGPASSWORD="hunter2", OPENAI_API_KEY="hunter2")
    try:
        session = app.create()
        session.put({name: name for name in NAMES})
        python = f"#!{sys.executable}\r\nimport os\r\nfor it in os.listdir():\r\n  os.rename(it, it + '.out')"
        names = submit(session, model, "\ufeff" + python, inputs=NAMES, outputs=[f"{it}.out" for it in NAMES])
        header = "#!/bin/bash\n#SBATCH -J fit --mem=200mb # why\n#SBATCH -t5 --array 3 -e elsewhere --wait\n"
        header += '#SBATCH --comment="a b"\n#SBATCH --cpus-per-task=2\n'
        script = 'env; echo "[$(squeue -h -j $SLURM_JOB_ID -o %k)]"; echo 1 > part; exit 3\n#SBATCH -t 9\necho 2 > part'
        directed = submit(session, model, header + script, cpus=1, outputs=["part"])
        signalled = submit(session, model, "kill -TERM $$; sleep 5")

        assert (ended(session, names)["state"], job(session, names)["detail"]) == ("completed", None)
        assert [(session.workspace / f"{name}.out").read_text() for name in NAMES] == NAMES
        done = ended(session, directed)
        assert [done[it] for it in ("name", "state", "exit_code")] == ["fit", "failed", 3]
        asked = session.events("await_permission")[1]["job"]["resources"]
        assert [asked[it] for it in ("cpus", "memory", "time", "array")] == [1, "200M", "5", "3"]
        assert (session.workspace / "part").read_text() == "1\n" and "hunter2" not in log(session, directed)
        assert kind == "shell" or "[a b]" in log(session, directed)
        assert (ended(session, signalled)["state"], job(session, signalled)["exit_code"]) == ("failed", 143)
    finally:
        app.discard()


def test_outputs_lose_nothing_and_bring_nothing_from_outside(session, model, home, tmp_path):
    place(home)
    (tmp_path / "secret").write_text("private")
    session.put({"in.txt": "abc", "same.txt": "same", "alone.txt": "first"})
    script = f"{GATE}; echo job > in.txt; printf same > same.txt; mkdir out; echo real > out/real; ln -s real out/link;"
    script += f"ln -s {tmp_path}/secret out/leak; ln -s {tmp_path} far; ln -s out near"
    outputs = ["*.txt", "out", "far", "far/secret", "near"]
    job_id = submit(session, model, script, inputs=["*.txt"], outputs=outputs)
    session.put({"in.txt": "mine", "alone.txt": "mine"})
    open_gate(session, job_id)
    done = ended(session, job_id)
    assert done["returned"] == ["in.txt", "near/link", "near/real", "out/link", "out/real", "same.txt"]
    assert (
        done["stayed"] == ["far", "far/secret", "near/leak", "out/leak"] and "lead out of its folder" in done["detail"]
    )
    assert '"in.txt" (version 2)' in done["detail"] and "same.txt" not in done["detail"]
    assert (session.workspace / "alone.txt").read_text() == "mine"
    session.call("restore_artifact", path="in.txt", version=2)
    assert (session.workspace / "in.txt").read_text() == "mine"
    same = session.call("get_lineage", path="same.txt")["artifact"]
    assert (same["version"], same["provenance"]["job_id"]) == (2, job_id)

    lost = submit(session, model, 'rm -r "$(dirname "$PWD")"', outputs=["x"])
    assert [ended(session, lost)[it] for it in ("cause", "stayed")] == ["lost", []]
    assert "folder is gone" in job(session, lost)["detail"]
    use(session, model, "list_computes")
    assert model.heard(-1).count("lead out of its folder") == 1


@pytest.mark.parametrize(
    "language, code",
    [
        ("python", "print(host.submit_job('lab', 'cp a b', ['a'], ['b'])['job_id'])"),
        ("r", "cat(host$submit_job('lab', 'cp a b', 'a', c('b'), remote_inputs = c())$job_id)"),
    ],
)
def test_a_cell_submits_by_position(session, home, language, code):
    place(home)
    session.app.allow = True
    session.put({"a": "abc"})
    assert ended(session, session.prints(code, language).strip())["returned"] == ["b"]


def test_a_missing_or_silent_slurm_and_a_wrong_kind_are_named(launch, model, home, tmp_path):
    (stubs := tmp_path / "bin").mkdir()
    for name, text in [("sbatch", "echo 7"), ("squeue", "echo Unable to contact slurm controller; exit 1")]:
        (stubs / name).write_text(f"#!/bin/sh\n{text}\n")
        (stubs / name).chmod(0o755)
    session = launch(PATH=f"{stubs}:{os.environ['PATH']}").create()
    place(home, "pbs")
    assert "slurm" in use(session, model, "submit_job", compute="lab", script="ls")
    place(home, "slurm")
    waiting = submit(session, model, "ls")
    until(lambda: job(session, waiting)["unreachable"], "Slurm's silence")
    (stubs / "sbatch").write_text("#!/bin/sh\nexec no-sbatch-here\n")
    assert ended(session, submit(session, model, "ls"))["cause"] == "rejected"
    session.call("refresh_job", job_id=waiting)
    assert ended(session, submit(session, model, "ls"))["cause"] == "rejected"
    seen = [it["job"] for it in session.events("job_changed") if it["job"]["job_id"] == waiting]
    silent = [bool(it["unreachable"]) for it in seen]
    assert silent == sorted(silent) and seen[-1]["state"] == "queued"


def test_folders_here_are_counted_and_freed_unless_something_stayed(session, model, home, tmp_path):
    place(home, more=f'folder = "{tmp_path}/scratch"\n')
    script = "head -c 1000000 /dev/zero > big"
    ids = [submit(session, model, script), submit(session, model, script, remote_outputs=["big"])]
    spare, kept = (Path(ended(session, it)["folder"]) for it in ids)
    before = session.app.call("get_disk_use")
    assert before["workspaces"] > 2_000_000 > before["prunable"] > 1_000_000
    assert session.app.call("prune")["workspaces"] < 2_000_000 and not spare.parent.exists()
    later = Path(ended(session, submit(session, model, script))["folder"])
    session.call("delete_session")
    until(lambda: not later.parent.exists(), "the folder to go")
    assert (kept / "big").exists()


@needs_cluster
def test_large_and_many_files_cross_ssh_unchanged_and_their_folder_goes_with_the_session(launch, model, tmp_path):
    app = launch(**own_ssh(tmp_path))
    app.call("save_compute", name="lab", kind="shell", ssh="direct", folder=f"{tmp_path}/far 5%")
    session = app.create()
    files = {f"{number} é.bin": os.urandom(number) for number in range(500)}
    files["large.bin"] = os.urandom(int(os.environ.get("TEST_JOB_BYTES", 9 << 20)) + 1)
    (session.workspace / "in").mkdir()
    for name, content in files.items():
        (session.workspace / "in" / name).write_bytes(content)
    job_id = submit(session, model, "cp -r in out", inputs=["in"], outputs=["out"])
    answer_login(app, "confirm", "yes")
    answer_login(app, "secret", PASSPHRASE)
    until(lambda: job(session, job_id)["finished_at"], "the job to end", 400)
    assert [name for name, it in files.items() if (session.workspace / "out" / name).read_bytes() != it] == []
    assert "in/large.bin" in json.dumps(session.call("get_lineage", path="out/large.bin")["inputs"])
    folder = Path(job(session, job_id)["folder"]).parent
    session.call("delete_session")
    until(lambda: not folder.exists(), "the folder to go")


def test_an_output_does_not_replace_a_file_that_has_no_copy(launch, home, model):
    place(home)
    session = launch(ASSAY_KEEP_FILE_BYTES="10").create()
    session.put({"raw.bam": "the only copy", "small.bam": "old"})
    done = ended(session, submit(session, model, "echo new > raw.bam; echo new > small.bam", outputs=["*.bam"]))
    assert (done["returned"], done["stayed"]) == (["small.bam"], ["raw.bam"]) and "no copy" in done["detail"]
    assert (session.workspace / "raw.bam").read_text() == "the only copy"


def test_a_question_of_ssh_reaches_the_user_through_the_main_program(
    launch: Callable[..., App], tmp_path: Path
) -> None:
    """`assay-launcher` cannot answer ssh. A script stands in for ssh and its server, so this needs no cluster."""
    ssh = tmp_path / "ssh"
    ssh.write_text("""#!/bin/sh
[ "$("$SSH_ASKPASS" 'Password:')" = made-up ] || exit 255
for command; do :; done
eval "$command"
""")
    ssh.chmod(0o755)
    app = launch(PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    checked = app.send("test_compute", name="lab", kind="shell", ssh="far.invalid", folder=f"{tmp_path}/jobs")
    assert answer_login(app, "secret", "made-up")["prompt"] == "Password:"
    assert "Logged in" in checked.result(60)["findings"][0]
