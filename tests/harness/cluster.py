"""Submits jobs as the model would, and reaches the Slurm and the sshd that `scripts/cluster` runs."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import pytest

from harness.client import App, Json, Session, until
from harness.fakes import Model, call, tool_results

PASSPHRASE = "open sesame"
CLUSTER = os.environ.get("TEST_CLUSTER", "")
needs_cluster = pytest.mark.skipif(
    not CLUSTER, reason="no test cluster: `scripts/test` starts one on Debian or Ubuntu, as root (see docs/jobs.md)"
)


def use(session: Session, model: Model, tool: str, /, **arguments: Any) -> str:
    """The result of one native call."""
    model.says(call(tool, **arguments), "Done.")
    session.ask("Go on")
    return tool_results(model.requests[-1])[-1]


def submit(session: Session, model: Model, script: str, compute: str = "lab", **more: Any) -> str:
    session.app.allow = True
    result = use(session, model, "submit_job", compute=compute, script=script, **more)
    assert result.startswith("{"), result
    return str(json.loads(result)["job_id"])


def job(session: Session, job_id: str) -> Json:
    return next(it for it in session.every("list_jobs") if it["job_id"] == job_id)


def ended(session: Session, job_id: str) -> Json:
    until(lambda: job(session, job_id)["finished_at"], "the job to end")
    return job(session, job_id)


def log(session: Session, job_id: str) -> str:
    return str(session.call("read_job_log", job_id=job_id)["text"])


def own_ssh(folder: Path) -> dict[str, str]:
    """The environment in which `ssh` knows the aliases `direct`, and `inner` behind it, but no host key yet."""
    port = (Path(CLUSTER) / "ssh_port").read_text().strip()
    (folder / "bin").mkdir()
    (folder / "ssh_config").write_text(
        "Host inner\n  ProxyJump direct\n  HostKeyAlias inner\n"
        f"Host direct inner\n  HostName 127.0.0.1\n  Port {port}\n  IdentityFile {CLUSTER}/key\n  IdentitiesOnly yes\n"
        f"  IdentityAgent none\n  UserKnownHostsFile {folder}/known_hosts\n  GlobalKnownHostsFile /dev/null\n"
    )
    wrapper = folder / "bin/ssh"
    wrapper.write_text(
        f'#!/bin/sh\necho $$ >>{folder}/ssh_ids\nexec {shutil.which("ssh")} -F {folder}/ssh_config "$@"\n'
    )
    wrapper.chmod(0o755)
    return {"PATH": f"{wrapper.parent}:{os.environ['PATH']}"}


def answer_login(app: App, kind: str, text: str | None) -> Json:
    (prompt,) = until(lambda: app.every("list_logins"), "a question of ssh")
    assert prompt["kind"] == kind, prompt
    app.call("answer_login", request_id=prompt["request_id"], text=text)
    return prompt
