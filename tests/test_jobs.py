"""Jobs in a plain shell on this machine: what goes in, what comes back, how they end, and that they run once."""

import json
import os
import random
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from harness.client import alive, refused, until
from harness.cluster import ended, job, log, submit, use

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows runs jobs only over ssh")
GATE = "until [ -e go ]; do sleep 0.1; done"


@pytest.fixture(autouse=True)
def lab(home):
    (home / "config.toml").write_text('[compute.lab]\nkind = "shell"\nnotes = "Has two llamas."\n')
    yield
    for claim in home.glob("sessions/*/runs/*/claim"):
        (claim.parent / "cancel").touch()


def open_gate(session, job_id):
    until(lambda: job(session, job_id)["state"] == "running", "the job to run")
    Path(job(session, job_id)["folder"], "go").touch()


def test_outputs_come_back_with_their_lineage_and_the_agent_is_told(launch, model):
    session, odd = launch(ASSAY_API_KEY="hunter2", GITHUB_PAT="hunter2").create(), "-it's $(touch pwned) [1]*\n.txt"
    session.put({odd: "abc", "data/a.csv": "1", "notes.txt": "first"})
    script = f'cd "${{SLURM_SUBMIT_DIR:-/}}"; env; echo héllo; {GATE}; '
    script += "mkdir -p out/deep; cat ./-it* data/a.csv > 'out/deep/a b.bin'; "
    script += "echo > new.txt; echo big > big.dat; echo x > out/deep/x.json"
    outputs = ["out/deep/a b.bin", "*.txt", "**/*.json", "absent.csv"]
    job_id = submit(session, model, script, inputs=[odd, "data", "*.txt"], outputs=outputs, remote_outputs=["*.dat"])
    assert "Has two llamas." in model.heard(0)
    (asked,) = session.events("await_permission")
    assert (asked["kind"], asked["reaches"], asked["job"]["script"]) == ("compute", [], script)
    session.put({"data/a.csv": "later", "notes.txt": "edited since"})
    until(lambda: "héllo" in log(session, job_id), "the live log")
    assert "hunter2" not in log(session, job_id)
    with refused("busy", "has not ended"):
        session.call("delete_session")
    open_gate(session, job_id)

    done = ended(session, job_id)
    assert (done["state"], done["exit_code"], done["stayed"]) == ("completed", 0, ["big.dat"])
    assert done["returned"] == ["new.txt", "out/deep/a b.bin", "out/deep/x.json"] and "absent.csv" in done["detail"]
    assert (session.workspace / "out/deep/a b.bin").read_text() == "abc1"
    assert (session.workspace / "notes.txt").read_text() == "edited since"
    assert not Path(done["folder"], "pwned").exists()
    lineage = json.dumps(session.call("get_lineage", path="new.txt"))
    assert job_id in lineage and "data/a.csv" in lineage
    until(lambda: session.events("job_changed")[-1]["job"] == done, "the news of the end")

    second = submit(session, model, "cat big.dat", remote_inputs=[f"{done['folder']}/big.dat"])
    assert "These jobs have ended" in model.heard(-2) and "absent.csv" in model.heard(-2)
    assert json.loads(use(session, model, "wait_for_job", job_id=second))["log"] == "big\n"
    session.app.assert_no_sidecar()
    session.call("delete_session")


def test_what_cannot_run_is_refused_before_the_user_is_asked(session, model, home, tmp_path):
    (tmp_path / "secret").write_text("x")
    (session.workspace / "link").symlink_to(tmp_path / "secret")
    for change, words in [
        ({"compute": "moon"}, "The places are: lab"),
        ({"inputs": ["absent.csv"]}, "names no file"),
        ({"inputs": ["link"]}, "outside the workspace"),
        ({"outputs": ["../x"]}, "not in the workspace"),
        ({"memory": "1G --wrap=x"}, "16G"),
        ({"array": "1-5000"}, "at most 1000 tasks"),
        ({"script": "#SBATCH -t soon\nls"}, "not a job's time"),
    ]:
        assert words in use(session, model, "submit_job", **{"compute": "lab", "script": "ls"} | change)
    assert session.events("await_permission") == []
    session.app.allow = False
    assert "did not allow" in use(session, model, "submit_job", compute="lab", script="ls")
    assert session.every("list_jobs") == []

    app = session.app
    with refused("invalid", "one alias"):
        app.call("save_compute", name="far", kind="slurm", ssh="-oProxyCommand=x")
    assert "CPUs" in "".join(app.call("test_compute", name="lab", kind="shell")["findings"])
    with refused("unavailable", "set-up lines failed"):
        app.call("test_compute", name="lab", kind="shell", setup="no-such-module load x")
    app.call("delete_compute", name="lab")
    assert "Do not invent" in use(session, model, "submit_job", compute="lab", script="ls")
    app.call("save_compute", name="far", kind="slurm", ssh="nowhere.invalid")
    with open(home / "config.toml", "r+") as config:
        text = config.read()
        config.seek(0)
        config.write("offline = true\n" + text)
    assert "offline" in use(session, model, "submit_job", compute="far", script="ls")


def test_each_way_of_ending_is_reported_as_such(session, model):
    family = "sleep 300 & echo $! > ids; (trap '' TERM; exec sleep 300) & echo $! >> ids; echo up; wait"
    cancelled, vanished = (
        submit(session, model, family),
        submit(session, model, "echo $$ > ids; echo up; exec sleep 300"),
    )
    late = submit(session, model, "sleep 300", time="0:01")
    array = submit(session, model, 'echo "n$SLURM_ARRAY_TASK_ID"; exit $((SLURM_ARRAY_TASK_ID % 2 * 3))', array="2-4")
    unlinked = submit(session, model, "ls", remote_inputs=["/no/such/file"])
    flood = submit(session, model, "#!/bin/sh\nseq 500000")
    until(lambda: "up" in log(session, cancelled) and "up" in log(session, vanished), "the jobs to run")

    def processes(job_id):
        return [psutil.Process(int(it)) for it in Path(job(session, job_id)["folder"], "ids").read_text().split()]

    children = processes(cancelled)
    session.call("cancel_job", job_id=cancelled)
    for process in [psutil.Process(int(job(session, vanished)["scheduler_id"])), *processes(vanished)]:
        process.kill()

    def outcome(job_id):
        return [ended(session, job_id)[name] for name in ("state", "cause")]

    assert outcome(vanished) == ["failed", "lost"] and job(session, vanished)["exit_code"] is None
    assert outcome(late) == ["failed", "timed_out"]
    assert outcome(unlinked) == ["failed", "rejected"] and "/no/such/file" in job(session, unlinked)["detail"]
    assert (ended(session, array)["exit_code"], job(session, array)["detail"]) == (3, "1 of 3 tasks failed: 3.")
    assert "[task 4]\nn4" in log(session, array)
    assert outcome(flood) == ["completed", None]
    assert log(session, flood).endswith("\n500000\n") and len(log(session, flood)) <= 1 << 20
    assert outcome(cancelled) == ["cancelled", None] and not any(map(alive, children))


def test_a_job_runs_once_whenever_the_app_is_killed(launch, model, home, tmp_path):
    runs, dice = tmp_path / "runs", random.Random(1)
    session = launch().create()
    (session.workspace / "in.bin").write_bytes(content := os.urandom(9 << 20))
    jobs = []
    for number in range(5):
        script = f"echo {number} >> {runs}; {GATE}; cp in.bin {number}.bin"
        jobs.append(submit(session, model, script, inputs=["in.bin"], outputs=[f"{number}.bin"]))
        time.sleep(dice.random() * 0.03 * number)
        session.app.kill()
        session = launch().open(session.id)
    until(lambda: all(job(session, it)["state"] == "running" for it in jobs), "the jobs to run")
    fork = session.app.open(session.call("fork_session")["session_id"])
    copy = fork.every("list_jobs")[0]
    assert "original session" in copy["detail"]
    fork.call("cancel_job", job_id=copy["job_id"])
    session.app.kill()
    # As after a kill between submitting and storing that: all is there, and the store knows none of it.
    with closing(sqlite3.connect(home / "store/assay.db")) as db, db:
        db.execute("UPDATE followed_jobs SET progress = json_set(progress, '$.stage', 'sent')")

    first, second = launch().open(session.id), launch().open(session.id)
    for job_id in jobs:
        open_gate(first, job_id)
    assert [ended(second, it)["state"] for it in jobs] == ["completed"] * 5
    assert sorted(runs.read_text().split()) == list("01234")
    assert all((session.workspace / f"{number}.bin").read_bytes() == content for number in range(5))
    for each in (first, second):
        each.app.assert_no_sidecar()
