"""The user's own work on files: adding, linking, reading, saving, renaming, trashing and watching."""

import base64
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
import pytest

from harness.client import PATIENCE_S, App, Session, refused, until
from harness.fakes import Model

MIB = 1 << 20
BIG = "gene,count\n" + "TP53,7\n" * 200
posix = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
linux = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's trash, sandbox or inotify")


def listed(session: Session, path: str = "") -> dict[str, int]:
    return {it["path"]: it["size"] for it in session.app.every("list_files", session_id=session.id, path=path)}


def sparse(path: Path, size: int) -> str:
    with path.open("wb") as file:
        file.truncate(size)
    return str(path)


@pytest.fixture
def big() -> Iterator[Path]:
    """In a temporary folder of its own, which a sandbox hides."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder).resolve() / "big.csv"
        path.write_bytes(BIG.encode())
        yield path


@pytest.fixture
def linking(launch: Callable[..., App], tmp_path: Path) -> Session:
    """Links files of over 1,000 bytes, and has a trash of its own."""
    (tmp_path / "user").mkdir()
    places = {"HOME": str(tmp_path / "user"), "XDG_DATA_HOME": str(tmp_path / "data")}
    return launch(ASSAY_LINK_ABOVE_BYTES="1000", **places).create()


def test_adding_reports_progress_to_the_end(session: Session, tmp_path: Path) -> None:
    (tmp_path / "run").mkdir()
    for number in range(50):
        (tmp_path / f"run/{number}.txt").write_bytes(b"0123456789")
    assert len(session.call("add_files", paths=[str(tmp_path / "run")])["files"]) == 50
    done = [event["done_bytes"] for event in session.events("files_progress")]
    assert done == sorted(done) and done[-1] == 500 and len(done) < 50


def test_a_cancelled_copy_leaves_nothing_and_the_next_works(session: Session, tmp_path: Path, big: Path) -> None:
    (tmp_path / "run").mkdir()
    for number in range(2000):
        sparse(tmp_path / f"run/{number}.bin", MIB // 4)
    reply = session.send("add_files", paths=[str(big), str(tmp_path / "run")])
    session.call("cancel_add_files")
    assert reply.result(PATIENCE_S)["files"] == []
    assert os.listdir(session.workspace) == []
    assert session.call("add_files", paths=[str(big)])["files"] == ["big.csv"]


@linux
def test_what_would_not_fit_is_refused_before_any_copying(launch: Callable[..., App]) -> None:
    session = launch(ASSAY_LINK_ABOVE_BYTES=str(1 << 62)).create()
    # On another disk, so that no reflink makes it fit.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder, refused("limit", "MiB to spare"):
        session.call(
            "add_files", paths=[sparse(Path(folder, "huge.bin"), 2 * shutil.disk_usage(session.workspace).total)]
        )
    assert {event["done_bytes"] for event in session.events("files_progress")} == {0}
    assert os.listdir(session.workspace) == []


@posix
def test_the_line_between_copy_and_link_is_one_gibibyte(session: Session, tmp_path: Path) -> None:
    added = session.call("add_files", paths=[sparse(tmp_path / "reads.bam", (1 << 30) + 1)])
    assert "linked read-only" in added["notes"][0]
    assert (session.workspace / "reads.bam").is_symlink()
    assert listed(session) == {"reads.bam": (1 << 30) + 1}


@linux
def test_a_linked_file_is_read_everywhere_and_written_nowhere(linking: Session, big: Path) -> None:
    assert "restart" not in linking.call("add_files", paths=[str(big)])["notes"][0]
    assert linking.call("read_text", path="big.csv")["text"] == BIG
    assert linking.prints("print(len(open('big.csv').read()))") == str(len(BIG))
    for call in ["read_file('big.csv')", "grep('gene')", "grep('gene', 'big.csv')"]:
        assert "gene,count" in linking.prints(f"print(host.{call})")
    for call in ["glob('big.csv')", "list_dir('.')"]:
        assert "big.csv" in linking.prints(f"print(host.{call})")
    for call in ["write_file('big.csv', 'x')", "edit_file('big.csv', 'gene', 'x')"]:
        assert "linked read-only" in linking.run(f"host.{call}")["error"]
    with refused("denied", "linked read-only"):
        linking.call("save_text", path="big.csv", text="x")
    if linking.call("kernel_status")["sandbox"] != "none":
        assert linking.run("open('big.csv', 'w')")["status"] == "error"
    assert big.read_text() == BIG


@linux
def test_a_running_kernel_keeps_its_variables_and_the_note_says_what_to_do(linking: Session, big: Path) -> None:
    linking.run("kept = 1")
    assert "restart the kernel" in linking.call("add_files", paths=[str(big)])["notes"][0]
    assert linking.prints("print(kept)") == "1"
    linking.call("restart_kernel")
    assert linking.prints("print(open('big.csv').readline())") == "gene,count"


@posix
def test_the_model_hears_of_a_linked_file(linking: Session, big: Path, model: Model) -> None:
    linking.call("add_files", paths=[str(big)])
    model.says("Seen.")
    linking.ask("What is here?")
    assert "big.csv" in model.heard() and "TP53" not in model.heard()
    linking.ask("Read @big.csv")
    assert "TP53" in model.heard()


@posix
def test_only_the_link_that_the_user_made_is_followed(linking: Session, big: Path) -> None:
    other = big.with_name("other.txt")
    other.write_text("not added")
    linking.call("add_files", paths=[str(big)])
    (linking.workspace / "big.csv").unlink()
    (linking.workspace / "big.csv").symlink_to(other)
    (linking.workspace / "second.csv").symlink_to(big)
    assert listed(linking) == {}
    for path in ["big.csv", "second.csv"]:
        with refused("denied", "outside"):
            linking.call("read_bytes", path=path)


@posix
def test_a_target_that_is_gone_or_swapped_is_named(linking: Session, big: Path) -> None:
    linking.call("add_files", paths=[str(big)])
    moved = big.rename(big.with_name("moved.csv"))
    assert listed(linking) == {"big.csv": 0}
    with refused("not_found", "link to .*big.csv.*no longer there"):
        linking.call("read_text", path="big.csv")
    big.symlink_to(moved)
    with refused("not_found", "no longer there"):
        linking.call("read_text", path="big.csv")
    moved.replace(big)
    assert linking.call("read_text", path="big.csv")["text"] == BIG


@linux
def test_a_link_follows_its_folder_and_the_trash_spares_its_target(linking: Session, big: Path) -> None:
    big.with_name("small.txt").write_text("small")
    linking.call("add_files", paths=[str(big.parent)])
    linking.call("rename_file", path=big.parent.name, to="données/raw")
    linking.call("rename_file", path="données", to="data")
    assert listed(linking, "data/raw") == {"data/raw/big.csv": len(BIG), "data/raw/small.txt": 5}
    linking.call("trash_file", path="data/raw/big.csv")
    assert listed(linking, "data/raw") == {"data/raw/small.txt": 5}
    linking.call("delete_session")
    assert big.read_text() == BIG


def test_pasting_never_overwrites(session: Session) -> None:
    for content, name in [(b"\x89PNG one", "gel.png"), (b"\x89PNG two", "gel (2).png")]:
        assert session.call("paste_file", name="gel.png", base64=base64.b64encode(content).decode())["files"] == [name]
        assert (session.workspace / name).read_bytes() == content
    for name in ["", "..", "../gel.png", "a/b.png", "a\nb"]:
        with refused("invalid", "name"):
            session.call("paste_file", name=name, base64="")
    with refused("invalid", "base64"):
        session.call("paste_file", name="a.png", base64="?")
    assert len(os.listdir(session.workspace)) == 2


def test_bytes_are_read_in_parts(session: Session) -> None:
    session.put({"a.bin": "0123456789"})
    for offset, limit, expected in [(None, None, b"0123456789"), (3, 4, b"3456"), (8, 9, b"89"), (1 << 63, 1, b"")]:
        part = session.call("read_bytes", path="a.bin", offset=offset, limit=limit)
        assert (base64.b64decode(part["base64"]), part["size"]) == (expected, 10)
    with refused("limit", "16 MiB"):
        session.call("read_bytes", path="a.bin", limit=16 * MIB + 1)
    with refused("invalid", "folder"):
        session.call("read_bytes", path=".")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [
        ("utf-8", ""),
        ("utf-8", "\ufeff"),
        ("utf-16-le", "\ufeff"),
        ("utf-16-be", "\ufeff"),
        ("utf-16-le", ""),
        ("cp1252", ""),
    ],
)
def test_saving_keeps_the_form_of_a_file(session: Session, encoding: str, mark: str, end: str) -> None:
    path, text = session.workspace / "a.csv", "dose (µM),rate\n1,2\n"
    path.write_bytes((mark + text.replace("\n", end)).encode(encoding))
    opened = session.call("read_text", path="a.csv")
    assert opened["text"] == text
    saved = session.call("save_text", path="a.csv", text=text + "3,4\n", stamp=opened["stamp"])
    assert path.read_bytes() == (mark + (text + "3,4\n").replace("\n", end)).encode(encoding)
    assert saved == session.call("read_text", path="a.csv")


def test_lines_keep_their_own_ends_where_those_are_mixed(session: Session) -> None:
    session.put({"a.csv": 'a\r\n"two\nlines"\r\nb\r\nlast'})
    session.call("save_text", path="a.csv", text='new\na\n"two\nlines"\nlast')
    assert (session.workspace / "a.csv").read_bytes() == b'new\r\na\r\n"two\nlines"\r\nlast'


def test_a_change_made_elsewhere_is_caught_even_with_the_same_size_and_time(session: Session) -> None:
    session.call("save_text", path="notes/a.txt", text="one")
    path = session.workspace / "notes/a.txt"
    stamp, before = session.call("read_text", path="notes/a.txt")["stamp"], path.stat()
    path.write_text("two")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with refused("busy", "elsewhere"):
        session.call("save_text", path="notes/a.txt", text="mine", stamp=stamp)
    assert path.read_text() == "two"
    path.unlink()
    with refused("busy", "removed"):
        session.call("save_text", path="notes/a.txt", text="mine", stamp=stamp)


@pytest.mark.parametrize(
    ("content", "kind", "words"),
    [
        ("5 µM\n".encode("cp1252"), "invalid", 'has no "α"'),
        ("é è à ü ö\n".encode() + b"\xff", "invalid", "would be lost"),
        (b"\x89PNG\r\n", "invalid", "PNG image"),
        (b"x" * (8 * MIB + 1), "limit", "8 MiB"),
    ],
    ids=["lacking", "damaged", "binary", "large"],
)
def test_a_save_that_would_lose_something_is_refused(session: Session, content: bytes, kind: str, words: str) -> None:
    (session.workspace / "a.txt").write_bytes(content)
    with refused(kind, words):
        session.call("save_text", path="a.txt", text="α")
    assert (session.workspace / "a.txt").read_bytes() == content


def test_a_long_text_is_cut_between_characters(session: Session) -> None:
    session.put({"a.txt": "x" * (8 * MIB - 1) + "é"})
    opened = session.call("read_text", path="a.txt")
    assert opened["is_cut"] and set(opened["text"]) == {"x"}


def test_renaming_never_overwrites_or_leaves(session: Session) -> None:
    session.put({"a.txt": "a", "b.txt": "b", "data/c.txt": "c"})
    for path, to, kind, words in [
        ("a.txt", "b.txt", "invalid", "taken"),
        ("a.txt", "data", "invalid", "taken"),
        ("data", "data/deeper", "invalid", "inside itself"),
        ("a.txt", "../a.txt", "denied", "outside"),
        ("a.txt", "", "invalid", "names no file"),
        (".", "x", "invalid", "names no file"),
        ("gone.txt", "x/y", "not_found", "gone.txt"),
    ]:
        with refused(kind, words):
            session.call("rename_file", path=path, to=to)
    session.call("rename_file", path="a.txt", to="A.txt")
    assert listed(session) == {"A.txt": 1, "b.txt": 1, "data": 0}


@linux
def test_the_trash_gets_the_file_and_its_way_back(linking: Session, tmp_path: Path) -> None:
    linking.put({"data/a.txt": "a"})
    linking.call("trash_file", path="data")
    assert listed(linking) == {}
    assert (tmp_path / "data/Trash/files/data/a.txt").read_text() == "a"
    assert linking.workspace.name in (tmp_path / "data/Trash/info/data.trashinfo").read_text()
    for path, kind in [("", "invalid"), ("x/..", "invalid"), ("../x", "denied"), ("gone", "not_found")]:
        with refused(kind):
            linking.call("trash_file", path=path)


@linux
def test_without_a_trash_nothing_is_deleted(linking: Session, tmp_path: Path) -> None:
    (tmp_path / "data").mkdir(exist_ok=True)
    (tmp_path / "data/Trash").write_text("not a folder")
    linking.put({"a.txt": "a"})
    with refused("unavailable", "stays where it is"):
        linking.call("trash_file", path="a.txt")
    assert listed(linking) == {"a.txt": 1}


def changed_by(session: Session, change: Callable[[], object]) -> set[str]:
    """The folders reported for a change. A write to the watched folder `end` marks where its events end."""
    seen = len(session.events("files_changed"))
    change()
    tempfile.mkdtemp(dir=session.workspace / "end")

    def folders() -> set[str]:
        return {folder for event in session.events("files_changed")[seen:] for folder in event["folders"]}

    until(lambda: "end" in folders(), "the change to be reported")
    return folders() - {"end"}


@linux
def test_only_changes_in_the_named_folders_are_reported(session: Session) -> None:
    session.put({"a.txt": "a", "data/deep/b.txt": "b", "end/x": ""})
    session.call("watch_files", folders=["", "data", "end"])
    assert changed_by(session, lambda: session.put({"data/new.txt": "x"})) == {"data"}
    assert changed_by(session, lambda: session.put({"a.txt": "longer"})) == {""}
    assert changed_by(session, lambda: session.put({"data/deep/b.txt": "x"})) == set()
    assert changed_by(session, lambda: (session.call("read_text", path="a.txt"), listed(session, "data"))) == set()
    session.call("watch_files", folders=["end"])
    assert changed_by(session, lambda: session.put({"data/new.txt": "y"})) == set()
    with refused("denied", "outside"):
        session.call("watch_files", folders=[".."])


@linux
@pytest.mark.parametrize("replaced", ["out/figures", "out"])
@pytest.mark.parametrize("remove", [shutil.rmtree, lambda path: path.rename(f"{path}.old")], ids=["deleted", "moved"])
def test_a_watch_outlives_its_folder(session: Session, replaced: str, remove: Callable[[Path], object]) -> None:
    session.put({"out/figures/a.svg": "a", "end/x": ""})
    session.call("watch_files", folders=["out/figures", "end"])
    assert changed_by(session, lambda: remove(session.workspace / replaced)) == {"out/figures"}
    assert changed_by(session, lambda: session.put({"out/figures/b.svg": "b"})) == {"out/figures"}
    assert changed_by(session, lambda: session.put({"out/figures/c.svg": "c"})) == {"out/figures"}


@linux
def test_a_watch_follows_the_workspace_and_its_replacement(session: Session, tmp_path: Path) -> None:
    session.call("watch_files", folders=[""])
    folder = tmp_path / "study"
    folder.mkdir()
    session.call("set_workspace", path=str(folder))
    changes: list[Callable[[], object]] = [
        (folder / "a").touch,
        lambda: folder.rename(tmp_path / "old"),
        folder.mkdir,
        (folder / "b").touch,
    ]
    for change in changes:
        session.app.events.clear()
        change()
        until(lambda: session.events("files_changed"), "the change to be reported")


@linux
def test_a_watch_takes_no_lock_and_ends_with_the_session(launch: Callable[..., App]) -> None:
    session = launch().create()

    def watchers() -> int:
        threads = psutil.Process(session.app.process.pid).threads()
        names = [Path(f"/proc/{thread.id}/comm") for thread in threads]
        try:
            return sum(name.read_text() == "watch\n" for name in names)
        except OSError:
            return -1

    session.call("watch_files", folders=[""])
    until(lambda: watchers() == 1, "the watch to start")
    launch().open(session.id).call("save_text", path="a.txt", text="from another process")
    until(lambda: session.events("files_changed"), "the change to be reported")
    session.call("delete_session")
    until(lambda: watchers() == 0, "the watch to end")


def test_the_copy_of_a_read_only_file_can_be_changed(session, tmp_path):
    (tmp_path / "archived.csv").write_text("a")
    (tmp_path / "archived.csv").chmod(0o444)
    session.call("add_files", paths=[str(tmp_path / "archived.csv")])
    session.prints("open('archived.csv', 'w').write('b')")
    assert [(folder / "archived.csv").read_text() for folder in (tmp_path, session.workspace)] == ["a", "b"]


def test_a_correction_follows_a_renamed_table(session):
    session.put({"a.csv": "x,y\n1,2\n"})
    session.call("set_reading", path="a.csv", reading={"has_header": False})
    session.call("rename_file", path="a.csv", to="b.csv")
    assert session.call("preview_table", path="b.csv")["row_count"] == 2
