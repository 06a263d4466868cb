"""The HTTP that the sandbox's proxy speaks. Every target is a server that the test made, on loopback."""

import json
from collections.abc import Callable
from io import BufferedIOBase
from typing import Any

import pytest

from harness.client import until
from harness.tcp import serving

CLIENT = r"""import base64, http.client, json, os, socket, urllib.parse
proxy = urllib.parse.urlsplit(os.environ["http_proxy"])
login = "Basic " + base64.b64encode(f"{proxy.username}:{proxy.password}".encode()).decode()
def send(start, headers="", body=b"", login=login):
    client = socket.create_connection((proxy.hostname, proxy.port))
    client.sendall(f"{start}\r\nProxy-Authorization: {login}\r\n{headers}\r\n".encode() + body)
    return client
def raw(*request, **options):
    return send(*request, **options).makefile("rb").read().decode()
def parsed(*request):
    response = http.client.HTTPResponse(send(*request))
    response.begin()
    return response
"""
OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
Start = Callable[..., Any]


@pytest.fixture
def start(launch: Start) -> Start:
    """Starts a kernel that has CLIENT, for a user who allows every host."""

    def start(**env: str) -> Any:
        session = launch(**env).create()
        session.app.allow = True
        session.prints(CLIENT)
        return session

    return start


def value(session: Any, expression: str) -> Any:
    return json.loads(session.prints(f"print(json.dumps({expression}))"))


def read_head(request: BufferedIOBase) -> list[str]:
    return [line.decode().rstrip() for line in iter(request.readline, b"\r\n")]


def test_a_request_is_rewritten_for_its_server_and_the_response_is_kept(start: Start) -> None:
    heard = []

    def server(request: BufferedIOBase, out: BufferedIOBase) -> None:
        heard.append((read_head(request), request.read(4)))
        out.write(b"HTTP/1.1 299 Quite Fine\r\nx-ODD: 1\r\nContent-Length: 2\r\n\r\nok")

    headers = "Host: other.invalid\r\nProxy-Connection: keep-alive\r\nx-LAB: 7\r\nContent-Length: 4\r\n"
    with serving(server) as port:
        answer = value(start(), f"raw('POST http://127.0.0.1:{port}?q=1 HTTP/1.1', {headers!r}, b'data')")
    ((head, body),) = heard
    assert (head[0], body) == ("POST /?q=1 HTTP/1.1", b"data")
    assert set(head[1:]) == {f"Host: 127.0.0.1:{port}", "x-LAB: 7", "Content-Length: 4", "Connection: close"}
    assert answer.startswith("HTTP/1.1 299 Quite Fine\r\n") and "\r\nx-ODD: 1\r\n" in answer
    assert answer.endswith("\r\n\r\nok")


def test_a_chunked_body_passes_both_ways(start: Start) -> None:
    def echo(request: BufferedIOBase, out: BufferedIOBase) -> None:
        read_head(request)
        chunks = b"".join(iter(request.readline, b"0\r\n"))
        request.readline()
        out.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks + b"0\r\n\r\n")

    rest = r"'Transfer-Encoding: chunked\r\n', b'2\r\nab\r\n3\r\ncde\r\n0\r\n\r\n'"
    with serving(echo) as port:
        assert value(start(), f"parsed('PUT http://127.0.0.1:{port}/ HTTP/1.1', {rest}).read().decode()") == "abcde"


def test_a_large_download_arrives_whole(start: Start) -> None:
    size = 30 << 20

    def server(request: BufferedIOBase, out: BufferedIOBase) -> None:
        read_head(request)
        out.write(f"HTTP/1.1 200 OK\r\nContent-Length: {size}\r\n\r\n".encode() + bytes(size))

    with serving(server) as port:
        assert value(start(), f"len(parsed('GET http://127.0.0.1:{port}/ HTTP/1.1').read())") == size


def test_a_download_that_is_cut_short_does_not_look_whole(start: Start) -> None:
    def server(request: BufferedIOBase, out: BufferedIOBase) -> None:
        read_head(request)
        out.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n")

    with serving(server) as port:
        assert not value(start(), f"raw('GET http://127.0.0.1:{port}/ HTTP/1.1')").endswith("0\r\n\r\n")


def test_an_answer_that_comes_before_the_whole_upload_is_passed_on(start: Start) -> None:
    def server(request: BufferedIOBase, out: BufferedIOBase) -> None:
        read_head(request)
        out.write(b"HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno")

    with serving(server) as port:
        request = rf"'PUT http://127.0.0.1:{port}/ HTTP/1.1', 'Content-Length: 9000000\r\n', bytes(4000000)"
        assert value(start(), f"parsed({request}).status") == 413


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_tunnel_carries_early_bytes_and_a_half_close(start: Start, version: str) -> None:
    session = start()
    with serving(lambda request, out: out.write(request.read().upper())) as port:
        printed = session.prints(f"""client = send('CONNECT 127.0.0.1:{port} HTTP/{version}', body=b'early ')
stream = client.makefile('rb')
head = list(iter(stream.readline, b'\\r\\n'))
client.sendall(b'late')
client.shutdown(socket.SHUT_WR)
print(len(head), head[0].split()[1].decode(), stream.read().decode())""")
    assert printed == "1 200 EARLY LATE"


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_connection_carries_one_request(start: Start, version: str) -> None:
    heads = []

    def server(request: BufferedIOBase, out: BufferedIOBase) -> None:
        heads.append(read_head(request))
        out.write(OK)

    with serving(server) as port:
        line = f"GET http://127.0.0.1:{port}/ HTTP/{version}"
        second = f"{line}\r\n\r\n".encode()
        answer = value(start(), rf"raw({line!r}, 'Connection: keep-alive\r\n', {second!r})")
    assert (answer.count("HTTP/"), len(heads)) == (1, 1)


def test_a_refusal_gives_its_cause(start: Start) -> None:
    session = start()
    with serving(read_head_only) as port:
        line = f"'GET http://127.0.0.1:{port}/ HTTP/1.1'"
        for request, status, cause in [
            ("'not a request'", 400, "not valid HTTP/1"),
            (f"'GET https://127.0.0.1:{port}/ HTTP/1.1'", 400, "neither CONNECT"),
            (rf"{line}, 'Content-Length: 1\r\nContent-Length: 2\r\n'", 400, "content-length"),
            (rf"{line}, 'A: b\r\n' * 200", 400, "200 lines"),
            (rf"{line}, 'A: ' + 'b' * 66000 + '\r\n'", 400, "64 KiB"),
            (line, 502, f"could not reach 127.0.0.1:{port}"),
        ]:
            answer = value(session, f"raw({request})")
            assert answer.startswith(f"HTTP/1.1 {status} ") and answer.count("HTTP/1.1") == 1, answer
            assert cause in answer.split("\r\n\r\n")[1], answer


def read_head_only(request: BufferedIOBase, _: BufferedIOBase) -> None:
    read_head(request)


def test_a_refused_tunnel_names_the_sandbox_in_its_status_line(start: Start) -> None:
    session = start()
    session.app.allow = False
    with serving(read_head_only) as port:
        answer = value(session, f"raw('CONNECT 127.0.0.1:{port} HTTP/1.1')")
    assert answer.startswith("HTTP/1.1 403 Forbidden by Assay's sandbox\r\n")


def test_on_a_shared_loopback_the_proxy_wants_its_password(start: Start) -> None:
    session = start(ASSAY_SANDBOX="none")
    with serving(read_head_only) as port:
        answer = value(session, f"raw('GET http://127.0.0.1:{port}/ HTTP/1.1', login='Basic d3Jvbmc=')")
    assert answer.startswith("HTTP/1.1 407 ") and 'Proxy-Authenticate: Basic realm="Assay"' in answer
    assert session.events("await_permission") == []


def test_the_status_of_the_systems_proxy_is_reported(start: Start) -> None:
    def proxy(request: BufferedIOBase, out: BufferedIOBase) -> None:
        read_head(request)
        out.write(b"HTTP/1.1 407 Login Needed\r\nContent-Length: 0\r\n\r\n")

    with serving(proxy) as port:
        answer = value(start(https_proxy=f"http://127.0.0.1:{port}"), "raw('CONNECT a.invalid:443 HTTP/1.1')")
    assert answer.startswith("HTTP/1.1 502 ") and "proxy answered with status 407" in answer


def test_a_question_goes_when_a_client_hangs_up_with_its_body_unread(start: Start) -> None:
    session = start()
    session.app.allow = None
    with serving(read_head_only) as port:
        upload = rf"send('PUT http://127.0.0.1:{port}/ HTTP/1.1', 'Content-Length: 90000\r\n', bytes(30000))"
        wait = "import time\nwhile not os.path.exists('go'): time.sleep(0.01)"
        reply = session.send("run_repl", code=f"client = {upload}\n{wait}\nclient.close()\ntime.sleep(600)")
        until(lambda: session.every("list_requests"), "the question")
        session.put({"go": ""})
        until(lambda: not session.every("list_requests"), "the question to go")
        assert not reply.done()
