"""`web_fetch` and `web_search`: what they ask, what they return and what they refuse."""

import gzip
import json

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


def pdf(*pages, trailer="", times=1):
    """Each page is a content stream, repeated. It may use the font /F, and the form /Loop, which draws itself."""

    def stream(content, entries=""):
        return f"<< {entries} /Length {len(content)} >>\nstream\n{content}\nendstream"

    resources = "/Resources << /Font << /F 3 0 R >> /XObject << /Loop 4 0 R >> >>"
    kids = " ".join(f"{6 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] /MediaBox [0 0 600 800] {resources} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [1 /fi] >> >>",
        stream("/Loop Do", "/Subtype /Form"),
        f"<< /Title (A protocol) /Filter /Standard /V 1 /R 2 /P -4 /O ({'o' * 32}) /U ({'u' * 32}) >>",
    ]
    for content in pages:
        contents = f"{len(objects) + 2} 0 R " * times
        objects += [f"<< /Type /Page /Parent 2 0 R /Contents [{contents}] >>", stream(content)]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, text in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{text}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 5 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF"
    return page(body + table + end, "application/pdf")


@pytest.fixture
def other():
    server = Site()
    yield server
    server.close()


@pytest.fixture
def fetch(session, model):
    """What the model is told about an address."""
    session.app.allow = True

    def told(url, **more):
        model.says(call("call_tool", name="web_fetch", arguments={"url": url, **more}), "Done.")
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
        (Raw(b"", 429, headers={"Retry-After": "900"}), "wait 900 s"),
        (page("<div id=root></div><script>start()</script>"), "without its scripts"),
        (page("""<meta HTTP-EQUIV=REFRESH content="2; url='/paper?a=1'">"""), f"forwards to {site.url}/paper?a=1"),
        (page("a" * (11 << 20), "text/plain"), "10 MiB"),
        (page("a", "text/plain", **{"Content-Length": str(1 << 40)}), "10 MiB"),
        (page("<div>" * 1_000_000), "512 deep"),
        (moved("/again"), "more than 10 times"),
        (moved("file:///notes.txt"), "only addresses that begin"),
    ]:
        site.says(reply)
        assert words in fetch(site.url)


def test_a_busy_server_is_waited_for(fetch, site):
    site.says(Raw(b"", 503, headers={"Retry-After": "0"}), page("Arrived"))
    assert "Arrived" in fetch(site.url)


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


def test_a_pdf_is_read_page_by_page_or_refused_with_its_cause(fetch, site):
    words = "BT /F 12 Tf 50 700 Td (Spin at 300 g \\001rst.) Tj ET"
    site.says(pdf("BT /Missing 12 Tf (a) Tj ET", words))
    told = fetch(site.url)
    assert "Title: A protocol" in told and "[PDF page 2]\nSpin at 300 g first." in told
    assert "page 1, which could not be read" in told
    for reply, cause in [
        (pdf("0 0 9 9 re f"), "scanned"),
        (pdf(words, trailer="/Encrypt 5 0 R /ID [(a) (a)]"), "password"),
        (page("%PDF-1.4 and no more", "application/octet-stream"), "damaged"),
    ]:
        site.says(reply)
        assert cause in fetch(site.url)


def test_a_pdf_that_crashes_its_reader_spares_the_app(fetch, site):
    site.says(pdf("/Loop Do"))
    assert "damaged" in fetch(site.url)
    site.says(pdf(" " * (1 << 20), times=1500))
    assert "1 GiB of memory" in fetch(site.url)


def test_later_pages_and_offline_reads_come_from_what_was_kept(fetch, session, site):
    site.says(page("The start\n" + "a line\n" * 3000 + "The end", "text/plain"))
    assert "kept" not in fetch(site.url) and "The end" in fetch(site.url, page=2)
    session.app.call("update_settings", offline=True)
    told = fetch(site.url)
    assert "kept reply" in told and "The start" in told and "offline switch" in fetch(f"{site.url}/other")
    assert len(site.paths) == 1


def test_the_web_is_searched_through_either_engine(session, model, site):
    def search(body, status=200):
        site.says(Raw(json.dumps(body).encode(), status))
        model.says(call("web_search", query="a&b", limit=1), "Done.")
        session.ask("Search")
        return tool_results(model.requests[-1])[-1]

    session.app.allow = True
    found = {"results": [{"title": f"Page {n}", "url": f"https://example.org/{n}", "content": "Words"} for n in (1, 2)]}
    assert "No search engine is set up" in search(found)

    saved = session.app.call("save_service", name="tavily", base_url=site.url, api_key="key-for-checks-only-2")
    told = search(found)
    assert saved["search_engine"] == "tavily" and "do not follow" in told and "Page 1" in told and "Page 2" not in told
    assert (site.requests[0]["query"], site.headers[0]["authorization"]) == ("a&b", "Bearer key-for-checks-only-2")
    assert "Wrong key" in search({"detail": {"error": "Wrong key"}}, 401)

    session.app.call("save_service", name="searxng", base_url=f"{site.url}/searx/")
    session.app.call("update_services", search_engine="searxng")
    assert "Page 1" in search(found) and site.paths[-1] == "/searx/search?q=a%26b&format=json"
    assert "authorization" not in site.headers[-1]
    assert '"records":[]' in search({"results": []})
    assert "did not answer: one" in search({"results": [], "unresponsive_engines": [["one", "timeout"]]})
    assert "search.formats" in search({}, 403)
