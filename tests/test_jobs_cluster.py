"""Jobs on a real Slurm, and through a real sshd."""

import os
from pathlib import Path

import psutil

from harness.client import refused, until
from harness.cluster import PASSPHRASE, answer_login, ended, job, log, needs_cluster, own_ssh, submit, use

pytestmark = needs_cluster


def test_slurm_runs_refuses_kills_and_cancels_while_the_app_is_away(launch, model):
    session = launch().create()
    place = {"name": "lab", "kind": "slurm", "setup": "#SBATCH --comment=hello\nexport TOOL=ready"}
    found = "".join(session.app.call("test_compute", **place)["findings"])
    assert "Partition main*" in found and "refused" not in found
    assert "refused" in "".join(session.app.call("test_compute", **place, partition="none")["findings"])
    session.app.call("save_compute", **place)
    script = (
        'echo "$TOOL $SLURM_CPUS_PER_TASK $(squeue -h -j $SLURM_JOB_ID -o %k | sort -u)" > $SLURM_ARRAY_TASK_ID.txt'
    )
    array = submit(session, model, script, array="1-2", cpus=2, time="5", name="it's $x", outputs=["*.txt"])
    nowhere = submit(session, model, "ls", partition="absent")
    greedy = submit(session, model, "x=$(head -c 60000000 /dev/zero | tr '\\0' x); sleep 60", memory="10M")
    cancelled = submit(session, model, "sleep 300")
    failing = submit(session, model, "echo oops >&2; exit 7")
    session.app.quit()

    session = launch().open(session.id)
    session.call("cancel_job", job_id=cancelled)
    assert (ended(session, nowhere)["cause"], job(session, nowhere)["exit_code"]) == ("rejected", None)
    assert "partition" in job(session, nowhere)["detail"]
    assert ended(session, array)["returned"] == ["1.txt", "2.txt"]
    assert (session.workspace / "2.txt").read_text() == "ready 2 hello\n"
    # The job's login shell reads the machine's own profile, which may print first.
    assert (ended(session, failing)["exit_code"], log(session, failing).splitlines()[-1]) == (7, "oops")
    assert ended(session, greedy)["cause"] == "out_of_memory"
    assert ended(session, cancelled)["state"] == "cancelled"


def test_one_login_through_a_jump_host_serves_until_the_connection_is_lost(launch, model, home, tmp_path):
    app = launch(**own_ssh(tmp_path))
    session, place = app.create(), {"name": "lab", "kind": "shell", "ssh": "inner", "folder": f"{tmp_path}/it's far"}

    def connections():
        return [int(it) for it in (tmp_path / "ssh_ids").read_text().split()]

    app.call("save_compute", **place)
    unsent = submit(session, model, "ls")
    until(lambda: app.every("list_logins"), "a question of ssh")
    session.call("cancel_job", job_id=unsent)
    assert (ended(session, unsent)["state"], app.every("list_logins")) == ("cancelled", [])
    (tmp_path / "ssh_ids").unlink()

    checked = app.send("test_compute", **place)
    for _host in ("direct", "inner"):
        assert "fingerprint" in answer_login(app, "confirm", "yes")["prompt"]
        assert answer_login(app, "secret", PASSPHRASE)["compute"] == "lab"
    assert "Logged in" in checked.result(60)["findings"][0]
    (session.workspace / "in.bin").write_bytes(content := os.urandom(5 << 20))
    script = "echo up; until [ -e go ]; do sleep 0.1; done; cp in.bin out.bin"
    job_id = submit(session, model, script, inputs=["in.bin"], outputs=["out.bin"], time="5")
    until(lambda: log(session, job_id).endswith("up\n"), "the log")
    (only,) = connections()

    psutil.Process(only).kill()
    answer_login(app, "secret", None)
    until(lambda: "cancelled" in (job(session, job_id)["unreachable"] or ""), "the login to be given up")
    Path(job(session, job_id)["folder"], "go").touch()
    assert "will not log in again" in use(session, model, "wait_for_job", job_id=job_id)
    assert (job(session, job_id)["state"], len(connections())) == ("running", 2)

    session.call("refresh_job", job_id=job_id)
    for text in ("wrong", PASSPHRASE, PASSPHRASE):
        answer_login(app, "secret", text)
    assert (ended(session, job_id)["state"], job(session, job_id)["unreachable"]) == ("completed", None)
    assert (session.workspace / "out.bin").read_bytes() == content
    assert not [path for path in home.rglob("*") if path.is_file() and PASSPHRASE.encode() in path.read_bytes()]

    app.call("update_settings", offline=True)
    app.assert_no_sidecar()
    with refused("denied", "offline"):
        app.call("test_compute", **place)
    app.call("update_settings", offline=False)
    app.call("save_project", project_id="clinic", private=True)
    assert "private" in app.create(project_id="clinic").run("host.submit_job('lab', 'ls')")["error"]
