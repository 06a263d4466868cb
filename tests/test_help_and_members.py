"""Help for a name, the members of a variable, and completion in a sleeping kernel."""

import pytest

from harness.client import refused

NESTED = {
    "python": "import pandas as pd\n"
    "study = {'sites': [{'birds': pd.DataFrame({'mass': [1.5]})}], 'ids': list(range(250))}",
    "r": "study <- list(sites = list(list(birds = data.frame(mass = 1.5))), ids = as.list(0:249))",
}
PYTHON_TRAPS = """
import collections
touched = []
class Sly:
    __slots__ = ('slot', 'unset', '__dict__')
    def __getattribute__(self, name): touched.append(name)
    def __repr__(self): touched.append('repr')
    @property
    def costly(self):
        'Takes an hour.'
        touched.append('costly')
class Rows(list):
    def __iter__(self): touched.append('iter')
    def __len__(self): touched.append('len')
sly = Sly()
sly.slot = Rows([1, 2])
sly._point = collections.namedtuple('Point', 'x y')(3, 4)
sly.steps = iter([1])
"""
R_TRAPS = """
touched <- FALSE
touch <- function(...) touched <<- TRUE
length.sly <- names.sly <- `[[.sly` <- format.sly <- touch
box <- structure(new.env(), class = "sly")
delayedAssign("later", touch(), assign.env = box)
makeActiveBinding("active", touch, box)
box$items <- structure(list(a = 1, a = 2, 3), class = "sly")
box$fit <- setClass("Fit", representation(coef = "numeric", call = "NULL"))(coef = 0.5)
box$account <- setRefClass("Account", fields = list(total = "numeric"))(total = 7)
"""


def help_on(session, code, language="python", **cursor):
    return session.call("get_help", code=code, language=language, **cursor)["help"]


def members(session, name, *path, language="python", **page):
    items = session.call("list_members", name=name, path=path, language=language, **page)["items"]
    return {item["name"]: item for item in items}


def test_python_help_follows_the_cursor_and_runs_nothing(session):
    assert "number of items" in help_on(session, "len")["text"], "asking starts the kernel"
    session.prints(PYTHON_TRAPS + "def area(r, unit='cm'):\n    'Of a circle.'\n    return r * r")
    area = {"name": "area", "signature": "area(r, unit='cm')", "text": "Of a circle."}
    assert [help_on(session, code) for code in ("area", "area?", " ?area", "help(area)")] == [area] * 4
    assert [help_on(session, "'🧪'; area(2, 'len')", cursor=at) for at in (7, 11, 17)] == [area] * 3
    assert "return r * r" in help_on(session, "area??")["text"]
    assert help_on(session, "sly.costly")["text"] == "Takes an hour."
    assert "iterate" in help_on(session, "for")["text"]
    assert [help_on(session, code) for code in ("absent", "", "touched.append(1)", "(")] == [None] * 4
    assert session.prints("print(touched)") == "[]"


def test_r_help_finds_pages_and_loads_no_package(session):
    session.prints("df <- iris\nscale <- function(x) {\n  # Halves it.\n  x / 2\n}", "r")
    for code in ("median", "?median", "stats::median", 'help("median", package = "stats")'):
        found = help_on(session, code, "r")
        assert "Median Value" in found["text"] and found["signature"].startswith("median(x, na.rm")
    assert help_on(session, "median(1, 2)", "r", cursor=9)["name"] == "median"
    assert "Extract or Replace" in help_on(session, "[[", "r")["text"]
    assert "# Halves it." in help_on(session, "scale", "r")["text"]
    assert help_on(session, "df", "r")["text"].startswith("data.frame: Sepal.Length")
    assert "B-Spline" in help_on(session, "splines::bs", "r")["text"]
    assert help_on(session, "no_such_topic", "r") is None
    assert session.prints("cat(isNamespaceLoaded('splines'))", "r") == "FALSE"


def test_help_waits_for_a_running_cell(session):
    running = session.start_waiting()
    asked = session.send("get_help", code="len")
    session.call("interrupt")
    assert running.result()["cell"]["status"] == "interrupted" and asked.result()["help"]["name"] == "len"


@pytest.mark.parametrize("language", NESTED)
def test_members_are_paged_and_lead_down_to_a_table(session, language):
    with refused("not_found"):
        members(session, "study", language=language)
    assert session.state(language) == "none"
    session.prints(NESTED[language], language)
    (study,) = session.call("list_variables", language=language)["items"]
    sites, ids = members(session, "study", language=language).values()
    assert (study["member_count"], sites["member_count"], ids["member_count"]) == (2, 1, 250)

    for order, expected in (("oldest", range(250)), ("newest", range(249, -1, -1))):
        seen, cursor = [], None
        for _ in range(3):
            page = session.call(
                "list_members", language=language, name="study", path=[ids["key"]], order=order, cursor=cursor
            )
            seen += [int(item["preview"]) for item in page["items"]]
            cursor = page["next"]
        assert (seen, cursor) == (list(expected), None)

    (site,) = members(session, "study", sites["key"], language=language).values()
    (birds,) = members(session, "study", sites["key"], site["key"], language=language).values()
    path = [sites["key"], site["key"], birds["key"]]
    assert list(members(session, "study", *path, language=language)) == ["mass"]
    assert session.call("preview_variable", language=language, name="study", path=path)["rows"] == [["1.5"]]
    with refused("invalid", "no longer has the member"):
        members(session, "study", ".gone", language=language)


def test_python_objects_expand_without_running_their_code(session):
    session.prints(PYTHON_TRAPS)
    found = members(session, "sly")
    assert list(found) == ["slot", "steps", "_point"] and found["steps"]["member_count"] == 0
    assert [item["preview"] for item in members(session, "sly", found["slot"]["key"]).values()] == ["1", "2"]
    assert list(members(session, "sly", found["_point"]["key"])) == ["x", "y"]
    assert session.prints("print(touched)") == "[]"


def test_anndata_expands_into_its_parts_and_a_view_stays_a_view(session):
    # It is not among the requirements, since it would hold pandas back.
    pytest.importorskip("anndata")
    session.prints(
        "import anndata, numpy as np\ncells = anndata.AnnData(np.ones((3, 2)), obsm={'pca': np.zeros((3, 1))})\n"
        "cells.raw = cells\nview = cells[:2]"
    )
    parts = members(session, "cells")
    assert (parts["X"]["shape"], parts["obs"]["is_table"], parts["raw"]["member_count"]) == ([3, 2], True, 3)
    assert members(session, "view", parts["obsm"]["key"])["pca"]["shape"] == [2, 1]
    assert members(session, "view")["X"]["type"] == "NotLoaded"
    assert session.prints("print(view.is_view)") == "True"


def test_r_objects_expand_without_running_their_code(session):
    session.prints(R_TRAPS, "r")
    box = members(session, "box", language="r")
    assert list(box) == ["account", "active", "fit", "items", "later"]

    def inside(name):
        found = session.call("list_members", language="r", name="box", path=[box[name]["key"]])["items"]
        return [(item["name"], item["preview"]) for item in found]

    assert inside("items") == [("a", "1"), ("a", "2"), ("[[3]]", "3")]
    assert (inside("fit"), inside("account")) == ([("coef", "0.5"), ("call", "NULL")], [("total", "7")])
    assert session.prints("cat(touched)", "r") == "FALSE"


@pytest.mark.parametrize("language", NESTED)
def test_a_sleeping_kernel_offers_its_names_and_sleeps_on(session, language):
    def offered(session):
        found = session.call("complete_code", language=language, code="1 + stu", cursor=7)
        return [match["text"] for match in found["matches"]]

    session.prints(NESTED[language], language)
    session.call("sleep_kernel", language=language)
    assert offered(session) == ["study"] and session.state(language) == "asleep"
    session.call("stop_kernel", language=language)
    assert offered(session) == []
