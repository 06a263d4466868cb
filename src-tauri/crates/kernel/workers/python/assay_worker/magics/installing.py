"""Sends `pip install` and `conda install` to Assay's install tool, since a cell cannot write to its environment."""

from __future__ import annotations

import importlib.util
import re
import shlex
import sys
from pathlib import Path

from ..host import host
from .call import UsageError, split

_INSTALL = re.compile(
    r"""\s*(?:(?:"[^"]*"|\S*(?:python|py)[\d.]*(?:\.exe)?)\s+-m\s+)?"""
    r"(?:(?:uv\s+)?pip[\d.]*|(?P<conda>conda|mamba|micromamba))(?:\s+-\S+)*\s+install\b"
    r"""(?P<arguments>(?:"[^"]*"|'[^']*'|.)*?)"""
    # These may follow: a comment, or redirections and filters for the installer's output, and further commands.
    r"(?:\s+#.*|(?:\s+[\d&]?>|\s*\|).*?)?(?:(?:&&|;)(?P<rest>.*))?\s*"
)
_IGNORED = re.compile(
    r"-[qvy]+|--(?:quiet|verbose|yes|user|system|no-cache(?:-dir)?|no-input|no-color|no-warn-[\w-]+"
    r"|disable-pip-version-check|break-system-packages|prefer-binary)"
)
_UPGRADE = re.compile(r"-[qvy]*U[qvUy]*|--upgrade")
_IGNORED_WITH_VALUE = ("--progress-bar", "--root-user-action")
_CONDA_IGNORED_WITH_VALUE = ("-c", "--channel", "-p", "--prefix", "-n", "--name")
_MAX_NESTING = 10


def run_leading_installs(command: str) -> str:
    """Performs the installs that a shell command starts with, and returns the rest of the command."""
    while found := _INSTALL.fullmatch(command):
        packages = _packages(split(found["arguments"]), bool(found["conda"]), Path(), 0)
        if not packages:
            raise UsageError("Name the packages to install, as in %pip install scipy.")
        result = host.install_packages(packages=packages)
        importlib.invalidate_caches()
        print(result if isinstance(result, str) else f"Installed {', '.join(packages)}.")
        command = found["rest"] or ""
    return _point_pip_at_interpreter(command)


def _point_pip_at_interpreter(command: str) -> str:
    """Adds `--python` if this environment has no pip, as with uv. The pip on `PATH` belongs to another Python."""
    found = re.match(r"\s*pip3?(?=\s)", command)
    if not found or importlib.util.find_spec("pip"):
        return command
    python = f'"{sys.executable}"' if sys.platform == "win32" else shlex.quote(sys.executable)
    return f"{found[0]} --python {python}{command[found.end() :]}"


def _packages(words: list[str], conda: bool, folder: Path, depth: int) -> list[str]:
    packages = []
    upgrade = False
    words = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    remaining = iter(words)
    for word in remaining:
        if word in ("-r", "--requirement", "--file"):
            packages += _requirements(folder / next(remaining, ""), conda, depth)
        elif word in _IGNORED_WITH_VALUE or (conda and word in _CONDA_IGNORED_WITH_VALUE):
            next(remaining, None)
        elif not word.startswith("-"):
            packages.append(re.sub(r"^([\w.-]+)=([\d.]*\d)$", r"\1==\2.*", word.split("::")[-1]) if conda else word)
        elif _UPGRADE.fullmatch(word):
            upgrade = True
        elif not _IGNORED.fullmatch(word):
            raise UsageError(f"Assay installs packages by name and version, and cannot follow {word}. Leave it out.")
    return [package.removesuffix("@latest") + "@latest" for package in packages] if upgrade else packages


def _requirements(file: Path, conda: bool, depth: int) -> list[str]:
    if depth >= _MAX_NESTING:
        raise UsageError(
            f"{file} includes itself, or is nested over {_MAX_NESTING} deep. List the packages in one file."
        )
    data = file.read_bytes()
    # PowerShell saves `pip freeze >` as UTF-16.
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    packages = []
    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        if entry := re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", line).strip():
            packages += _packages(split(entry) if entry[0] == "-" else [entry], conda, file.parent, depth + 1)
    return packages
