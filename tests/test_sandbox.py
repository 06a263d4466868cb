"""What a cell may touch, in each sandbox. Every target is a file or a server that the test made."""

import base64
import shutil
import socket
import sys
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest

from harness.client import PATIENCE_S, stream, until
from harness.fakes import Raw
from harness.tcp import serving

SANDBOXES = {"linux": ["bubblewrap", "landlock"], "darwin": ["seatbelt"]}.get(sys.platform, [])
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Seatbelt leaves loopback open")
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
TOOLS = """import os, socket, urllib.error, urllib.request
def works(action):
    try:
        action()
    except OSError:
        return False
    return True
def get(url, data=None):
    try:
        return urllib.request.urlopen(url, data).read().decode()
    except urllib.error.HTTPError as error:
        return f"{error.code} {error.read().decode()}"
def to_proxy(*requests):
    import base64
    proxy = urllib.parse.urlsplit(os.environ["http_proxy"])
    login = base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
    client = socket.create_connection((proxy.hostname, proxy.port))
    head = " HTTP/1.1\\r\\nProxy-Authorization: Basic " + login + "\\r\\n\\r\\n"
    client.sendall("".join(request + head for request in requests).encode())
    return client.makefile("rb").read().decode()
"""


@pytest.fixture(params=SANDBOXES)
def start(request, launch, user_home):
    """Starts a kernel that has TOOLS, after making the `grants`."""

    def start(grants=(), workspace=None, **env):
        app = launch(HOME=str(user_home), ASSAY_SANDBOX=request.param, **env)
        if app.call("sandbox_status")["name"] != request.param:
            pytest.skip(f"{request.param} does not work on this computer")
        for kind, target in grants:
            app.call("add_grant", kind=kind, target=str(target))
        session = app.create(**({"workspace": str(workspace)} if workspace else {}))
        session.prints(TOOLS)
        assert session.call("kernel_status", language="python")["sandbox"] == request.param
        return session

    return start


def works(session, action):
    return {"True": True, "False": False}[session.prints(f"print(works(lambda: {action}))")]


def reads(session, path):
    return session.prints(f"print(works(lambda: open('{path}').read(1)))") == "True"


def writes(session, path):
    return works(session, f"open('{path}', 'w').write('changed')")


def put(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("made up")


def test_writes_stay_in_the_workspace_and_granted_folders(start, user_home):
    put(user_home, "thesis.tex", "results/old")
    session = start([("folder", user_home / "results"), ("read", user_home)])
    assert writes(session, "inside.txt") and writes(session, user_home / "results/new")
    assert reads(session, user_home / "thesis.tex") and not writes(session, user_home / "thesis.tex")
    assert not works(session, f"os.rename('{user_home}/thesis.tex', 'taken')")
    assert works(session, "os.mkdir('sub') or os.rename('inside.txt', 'sub/moved')")
    assert (user_home / "thesis.tex").read_text() == "made up"


@needs_r
def test_r_is_confined_too(start, user_home):
    session = start()
    assert session.prints("writeLines('x', tempfile()); writeLines('x', 'inside'); cat('ok')", "r") == "ok"
    assert session.run(f"writeLines('x', '{user_home}/outside')", "r")["status"] == "error"


@pytest.mark.parametrize("in_home", [False, True])
def test_keys_and_the_store_are_hidden(start, user_home, home, in_home):
    keys = [".ssh/id", ".netrc", ".config/gcloud/token", "dotfiles/aws/credentials", "dotfiles/linked"]
    put(user_home, *keys, "data/counts.csv", ".config/other/settings")
    (user_home / ".aws").symlink_to("dotfiles/aws")
    (user_home / ".ssh/linked").symlink_to(user_home / "dotfiles/linked")
    session = start([("read", user_home)], workspace=user_home if in_home else None)
    other = session.app.create()
    other.put({"private.txt": "made up"})
    hidden = [*(user_home / key for key in keys), other.workspace / "private.txt", *home.glob("*.*")]
    assert [path for path in hidden if reads(session, path)] == []
    assert reads(session, user_home / "data/counts.csv") and reads(session, user_home / ".config/other/settings")
    assert writes(session, user_home / "data/new") == in_home
    assert not writes(session, user_home / ".ssh/id")
    assert not works(session, f"os.rename('{user_home}/.config', '{user_home}/moved')")


def test_only_granted_secrets_are_in_the_environment(start):
    session = start([("variable", "LAB_TOKEN")], LAB_TOKEN="granted-token", OTHER_TOKEN="made-up-token")
    environment = session.prints("print(dict(os.environ))")
    assert "granted-token" in environment and "made-up-token" not in environment and "ASSAY_" not in environment


def test_libraries_have_caches_a_temporary_folder_and_shared_memory(start):
    session = start()
    cell = session.run("""import matplotlib.pyplot as plt, multiprocessing as mp, tempfile
from multiprocessing.shared_memory import SharedMemory
plt.plot([1, 2])
tempfile.TemporaryFile().close()
SharedMemory(create=True, size=8).unlink()
with mp.Manager() as shared, mp.get_context('forkserver').Pool(1) as pool:
    print(pool.map(abs, [-1]), shared.list([2])[0])""")
    assert stream(cell) == "[1] 2\n" and "writable" not in stream(cell, "stderr"), cell["error"]


@pytest.mark.parametrize("allow", [True, False])
def test_the_network_needs_permission(start, site, allow):
    site.says(Raw(b"reached"))
    session = start()
    session.app.allow = allow
    answer = session.prints(f"print(get('{site.url}/a?b', b'[1]'))")
    (asked,) = session.events("await_permission")
    assert asked["kind"] == "network" and urlsplit(site.url).hostname in asked["target"]
    assert (answer[:3], site.paths) == (("rea", ["/a?b"]) if allow else ("403", []))


@linux_only
def test_the_proxy_is_the_only_way_out(start, site):
    session, address = start(), urlsplit(site.url)
    assert not works(session, f"socket.create_connection(('{address.hostname}', {address.port}))")
    with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        works(session, f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'cell', {datagrams.getsockname()})")
        datagrams.sendto(b"test", datagrams.getsockname())
        assert datagrams.recv(4) == b"test"


@pytest.mark.parametrize("variable", ["SSH_AUTH_SOCK", "UNKNOWN_SOCK"])
def test_an_agents_socket_is_out_of_reach(start, user_home, variable):
    with socket.socket(socket.AF_UNIX) as agent:
        agent.bind(str(user_home / "agent"))
        agent.listen()
        session = start(**{variable: agent.getsockname()})
        assert not works(session, f"socket.socket(socket.AF_UNIX).connect('{agent.getsockname()}')")


@linux_only
@pytest.mark.parametrize("going", ["agent", "keys/99"])
def test_a_kernel_starts_although_a_socket_or_a_key_goes_meanwhile(launch, user_home, going):
    keys = [f"keys/{number:02}" for number in range(100)]  # Covering these takes a while.
    put(user_home, *keys)
    app = launch(HOME=str(user_home), KUBECONFIG=":".join(str(user_home / key) for key in keys))
    if app.call("sandbox_status")["name"] != "bubblewrap":
        pytest.skip("bubblewrap does not work on this computer")
    session = app.create()

    def is_being_covered():
        with suppress(psutil.Error):
            return any(str(user_home / going) in process.cmdline() for process in app.sidecars())

    with socket.socket(socket.AF_UNIX) as agent:
        agent.bind(str(user_home / "agent"))
        agent.listen()
        started = session.send("start_kernel", language="python")
        until(lambda: is_being_covered() or started.done(), "the sandbox to be set up")
        (user_home / going).unlink()
        assert started.result(PATIENCE_S)["state"] == "running"
    session.prints(TOOLS)
    assert not reads(session, user_home / keys[0])


@linux_only
def test_a_cell_reaches_its_own_servers_without_asking(start):
    session = start()
    session.put({"page.txt": "mine"})
    session.prints("""import http.server, threading
server = http.server.HTTPServer(('', 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()""")
    assert works(session, "socket.create_connection(('localhost', server.server_port)).close()")
    assert session.prints("print(get(f'http://localhost:{server.server_port}/page.txt'))") == "mine"
    assert session.events("await_permission") == []


def test_a_granted_port_takes_plain_tcp(start):
    with serving(lambda _, out: out.write(b"database")) as port:
        session = start([("port", f"localhost:{port}")])
        assert session.prints(f"print(socket.create_connection(('localhost', {port})).recv(8))") == "b'database'"


def test_the_systems_proxy_is_followed_and_its_password_kept(start):
    heads = []

    def proxy(request, out):
        heads.append(b"".join(iter(request.readline, b"\r\n")).decode())
        out.write(b"HTTP/1.1 200 OK\r\n\r\nupstream")

    with serving(proxy) as port:
        url = f"http://me:made-up-word@127.0.0.1:{port}"
        session = start(http_proxy=url, https_proxy=url)
        session.app.allow = True
        assert "made-up-word" not in session.prints("print(os.environ)")
        assert session.prints("print(to_proxy('GET http://a.invalid/x', 'GET http://b.invalid/'))").endswith("upstream")
        assert session.prints("print(to_proxy('CONNECT c.invalid:443'))").endswith("upstream")
    plain, tunnel = heads
    assert plain.startswith("GET http://a.invalid/x ") and tunnel.startswith("CONNECT c.invalid:443 ")
    assert all(head.count("Basic") == 1 and base64.b64encode(b"me:made-up-word").decode() in head for head in heads)
    assert [asked["target"] for asked in session.events("await_permission")] == ["a.invalid", "c.invalid"]


def test_a_socks_proxy_is_followed(start):
    heard = []

    def proxy(request, out):
        for count, answer in [(3, b"\5\0"), (16, b"\5\0\0\1\0\0\0\0\0\0upstream")]:
            heard.append(request.read(count))
            out.write(answer)

    with serving(proxy) as port:
        session = start(all_proxy=f"socks5h://127.0.0.1:{port}")
        session.app.allow = True
        assert session.prints("print(to_proxy('CONNECT a.invalid:443'))").endswith("upstream")
    assert heard == [b"\5\1\0", b"\5\1\0\3\x09a.invalid\x01\xbb"]


def test_a_request_that_is_unclear_is_refused_without_asking(start):
    session = start()
    for request in ["GET /", "CONNECT a.invalid", "GET http://a.invalid@b.invalid/", "GET http://a.invalid:0/", "?"]:
        assert session.prints(f"print(to_proxy('{request}'))").startswith("HTTP/1.1 400"), request
    assert session.events("await_permission") == []


def test_a_question_goes_when_its_cell_is_interrupted(start, site):
    session = start()
    reply = session.send("run_repl", code=f"get('{site.url}')")
    until(lambda: session.every("list_requests"), "the question")
    session.call("interrupt")
    assert reply.result()["cell"]["status"] == "interrupted"
    until(lambda: not session.every("list_requests"), "the question to go")
    assert site.paths == []


def test_without_a_sandbox_cells_still_use_the_proxy_and_the_report_says_so(launch, site):
    app = launch(ASSAY_SANDBOX="none")
    app.allow = False
    report = app.call("sandbox_status")
    assert report["name"] == "none" and report["advice"]
    assert not any(check["holds"] for check in report["checks"] if "cannot" in check["claim"])
    assert app.create().prints(f"{TOOLS}print(get('{site.url}'))").startswith("403")


def test_tokens_in_profiles_histories_and_mirrors_settings_are_hidden(start, user_home):
    keys = [".Renviron", ".Rhistory", ".bashrc", ".zshenv", ".config/fish/config.fish", ".config/wandb/settings"]
    put(user_home, *keys, ".config/pip/pip.conf", ".mambarc")
    (user_home / ".config/pip/pip.conf").write_text("[global]\nindex-url = https://me:word@a.invalid/simple")
    (user_home / ".condarc").write_text("channels: [https://a.invalid/t/word/lab]")
    session = start(XDG_CONFIG_HOME=str(user_home / ".config"))
    assert [key for key in [*keys, ".config/pip/pip.conf", ".condarc"] if reads(session, user_home / key)] == []
    assert reads(session, user_home / ".mambarc")


@needs_r
@pytest.mark.parametrize("place", ["home", "workspace is home", "named", "linked"])
def test_r_gets_the_renviron_without_its_secrets(start, user_home, place):
    file = user_home / ("settings" if place in ("named", "linked") else ".Renviron")
    file.write_text("R_LIBS_USER=~/mine\r\nGITHUB_PAT=made-up\nLAB_KEY='granted'\nhttps_proxy=http://made-up\n")
    (user_home / "mine").mkdir()
    if place == "linked":
        (user_home / ".Renviron").symlink_to(file)
    named = {"R_ENVIRON_USER": "~/settings"} if place == "named" else {}
    session = start([("variable", "LAB_KEY")], user_home if place == "workspace is home" else None, **named)
    seen = session.prints("cat(Sys.getenv(), .libPaths(), readLines(Sys.getenv('R_ENVIRON_USER')))", "r")
    assert "made-up" not in seen and f"{user_home}/mine" in seen and not reads(session, file)
    assert session.prints("cat(Sys.getenv('LAB_KEY'))", "r") == "granted"


@needs_r
def test_a_projects_renviron_takes_the_place_of_the_users(start, user_home):
    (user_home / ".Renviron").write_text("LAB=user\n")
    session = start()
    session.put({".Renviron": "LAB=project\n"})
    assert session.prints("cat(Sys.getenv('LAB'))", "r") == "project"


def failure(session, code, language):
    (error,) = [output for output in session.run(code, language)["outputs"] if output["output_type"] == "error"]
    return "\n".join(error["traceback"])


@pytest.mark.parametrize(
    "language, write, read",
    [
        ("python", "open('{}', 'w')", "open('{}')"),
        pytest.param("r", "write.csv(cars, '{}')", "read.csv('{}')", marks=needs_r),
        pytest.param("r", "pdf('{}')", "readRDS('{}')", marks=needs_r),
    ],
)
def test_an_error_names_the_sandbox_only_where_it_is_the_cause(start, user_home, language, write, read):
    put(user_home, ".ssh/id", ".netrc", "data/old")
    session = start()
    session.app.allow = False
    for path in user_home / "data/new", user_home / "data/old":
        assert "grant the folder in Settings" in failure(session, write.format(path), language)
    for code in [
        write.format(session.workspace / "absent/new"),
        write.format(user_home / "absent/new"),
        read.format(session.workspace / "absent"),
        read.format(user_home / "data/absent"),
        read.format(user_home / ".netrc"),
    ]:
        assert "Assay's sandbox" not in failure(session, code, language), code
    is_private = session.call("kernel_status", language="python")["sandbox"] == "bubblewrap"
    assert ("/tmp is private" in failure(session, read.format("/tmp/assay-absent.csv"), language)) == is_private


def test_without_a_sandbox_no_error_names_one(launch):
    session = launch(ASSAY_SANDBOX="none").create()
    assert "Assay's sandbox" not in failure(session, "open('/tmp/assay-absent.csv')", "python")
