"""`web_fetch`: what it asks, what it returns and what it refuses."""

import gzip

import pytest

from harness.fakes import Raw, Site, call, tool_results

PAGE = """<!doctype html><title> Dose &amp;
 effect </title><style>p { color: red }</style><script>track()</script>
<nav><a href="/">Home</a></nav>
<h1>Results</h1><p>About 10<sup>5</sup> cells, at 10<sup>-3</sup> M; see <a href="../methods?a=1">the methods</a>.
<p hidden>Unseen</p><img src="data:image/png;base64,AAAA" alt="A curve">
<table><tr><th>dose<th>effect<tr><td>5 µM<td>0.25</table>
<table><tr><td colspan=2>old<td>style<tr><th rowspan=2>A<td>12<td>34<tr><td>56<td>78</table>
<footer>Imprint</footer>"""


def page(body, content_type="text/html", **headers):
    return Raw(body if isinstance(body, bytes) else body.encode(), content_type=content_type, headers=headers)


def moved(to):
    return Raw(b"", 302, headers={"Location": to})


@pytest.fixture
def other():
    server = Site()
    yield server
    server.close()


@pytest.fixture
def fetch(session, model):
    """What the model is told about an address."""
    session.app.allow = True

    def told(url):
        model.says(call("call_tool", name="web_fetch", arguments={"url": url}), "Done.")
        assert session.ask("Read it")["status"] == "completed"
        return tool_results(model.requests[-1])[-1]

    return told


def asked(session):
    return [f"http://{event['target']}" for event in session.events("await_permission") if event["kind"] == "network"]


def test_a_page_reads_as_markdown(fetch, site):
    site.says(page(PAGE))
    told = fetch(f"{site.url}/papers/1/")
    for wanted in [
        "Dose & effect",
        "# Results",
        "10^5 cells",
        "10^(-3) M",
        f"({site.url}/papers/methods?a=1)",
        "A curve",
    ]:
        assert wanted in told
    for row in ["|5µM|0.25|", "|old||style|", "|A|12|34|\n||56|78|"]:
        assert row in told.replace(" ", "")
    assert [
        unwanted for unwanted in ["color", "track", "Home", "Unseen", "base64", "Imprint"] if unwanted in told
    ] == []


def test_any_charset_is_read(fetch, site):
    for text, encoding, content_type, head in [
        ("5 µM, größer", "cp1252", "text/html; charset=ISO-8859-1", ""),
        ("5 µM, größer", "utf-8", "text/html; charset=ISO-8859-1", ""),
        (
            "細胞の数",
            "shift_jis",
            "text/html",
            '<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">',
        ),
        ("细胞数量", "gbk", "text/html", "<meta charset=gbk>"),
        ("Число клеток в каждой лунке выросло", "cp1251", "text/plain", ""),
        ("5 µM", "utf-16", "text/plain", ""),
    ]:
        site.says(page((head + text).encode(encoding), content_type))
        assert text in fetch(site.url), encoding


def test_text_and_json_stay_as_they_are(fetch, site):
    for text, content_type in [
        ('{"a_b":  [1.0, "<b>"]}', "application/vnd.api+json"),
        ("a_b,*c*\n1,  2", "text/csv"),
        (">sp|P69905\nMVLSPADK", "application/octet-stream"),
    ]:
        site.says(page(text, content_type))
        assert text in fetch(site.url)
    site.says(page(gzip.compress(b"unpacked"), "text/plain", **{"Content-Encoding": "gzip"}))
    assert "unpacked" in fetch(site.url)


def test_what_cannot_be_read_is_refused_with_its_cause(fetch, site):
    for reply, words in [
        (page(b"\x89PNG", "image/png"), "image/png"),
        (page(b"PK\3\4\0\0", "application/octet-stream"), "binary"),
        (page(b"a", **{"Content-Encoding": "br"}), "compressed"),
        (page(gzip.compress(b"a" * (11 << 20)), **{"Content-Encoding": "gzip"}), "10 MiB"),
        (Raw(b"Gone", 404), "404"),
        (page("a" * (11 << 20), "text/plain"), "10 MiB"),
        (page("a", "text/plain", **{"Content-Length": str(1 << 40)}), "10 MiB"),
        (page("<div>" * 1_000_000), "512 deep"),
        (moved("/again"), "more than 10 times"),
        (moved("file:///notes.txt"), "only addresses that begin"),
    ]:
        site.says(reply)
        assert words in fetch(site.url)


def test_a_page_just_within_the_nesting_limit_is_read(fetch, site):
    site.says(page("<div><b>" * 250 + "the middle"))
    assert "the middle" in fetch(site.url)


def test_only_plain_web_addresses_are_fetched(fetch, session, site):
    for url in ["file:///notes.txt", "data:text/plain,a", "no address"]:
        assert "only addresses that begin" in fetch(url)
    assert "password" in fetch(site.url.replace("//", "//me:word@"))
    assert (asked(session), site.paths) == ([], [])


def test_a_redirect_asks_again_only_for_a_new_host(fetch, session, site, other):
    site.says(moved("/next"), moved(f"{other.url}/end"))
    other.says(page("Arrived"))
    told = fetch(site.url)
    assert "Arrived" in told and f"{other.url}/end" in told
    assert asked(session) == [site.url, other.url]


def test_a_host_that_is_refused_hears_nothing(fetch, session, site, other):
    def refuse_the_next(_request):
        session.app.allow = False
        return moved(other.url)

    site.says(refuse_the_next)
    assert "did not allow" in fetch(site.url)
    assert (asked(session), other.paths) == ([site.url, other.url], [])


def test_a_private_project_fetches_nothing(fetch, session, site):
    approved = [saved["name"] for saved in session.app.call("get_settings")["models"]]
    project = session.app.call("save_project", name="Patients", private=True, approved_models=approved)
    session.call("set_project", project_id=project["project_id"])
    assert "private" in fetch(site.url)
    assert (asked(session), site.paths) == ([], [])
