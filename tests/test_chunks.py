"""R Markdown and Quarto chunks run as knitr runs them. Each chunk that runs adds a word to a file."""

import json
import shutil
import subprocess

import pytest

from harness.client import BINARY, Session, app_environment, refused, stream

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
# What rmarkdown::render() does before pandoc's part.
KNIT = """params <- lapply(knitr::knit_params(readLines("a.Rmd")), `[[`, "value")
knitr::opts_chunk$set(error = FALSE)
try(knitr::knit("a.Rmd", quiet = TRUE))"""


def say(word):
    return f"cat({word!r}, '', file = 'ran.txt', append = TRUE)"


def chunk(options, *lines, engine="r"):
    return "\n".join([f"```{{{engine}{options and ' '}{options}}}", *lines, "```", ""])


def python_chunk(word, *options):
    return chunk("", *options, f"with open('ran.txt', 'a') as file: file.write('{word} ')", engine="python")


def words(folder):
    return " ".join((folder / "ran.txt").read_text().split()) if (folder / "ran.txt").exists() else ""


def opened(app, path, *parts):
    path.write_text("\n".join(parts), encoding="utf-8")
    return Session(app, app.call("import_notebook", path=str(path)))


def chunk_entries(session):
    return [entry["entry_id"] for entry in session.every("list_notebook") if entry["cell"]["kind"] == "code"]


DEFAULT_OFF = chunk("setup", "knitr::opts_chunk$set(eval = FALSE)")
PARAMS = "---\nparams:\n  redo: no\n  n: 2\n  day: !r as.Date('2020-03-01') - 1\n  site:\n    value: north\n---"
DOCUMENTS = {
    "eval by a literal": (
        [
            chunk("a, eval=F", say("a")),
            chunk("b", "#| eval: no", say("b")),
            chunk("fig.cap='eval=FALSE, (c'", say("c")),
            chunk("d, eval=FALSE", "#| eval: true", say("d")),
            chunk("e, echo=TRUE", "#| fig.width=3,", "#| eval=FALSE", say("e")),
        ],
        "c d",
    ),
    "eval by an expression": (
        [
            chunk("", "redo <- FALSE"),
            chunk("slow-step, eval=redo", say("a")),
            chunk("eval = !redo && all(c(1, 2) == 1:2), echo=FALSE", say("b")),
            chunk("", "#| eval: !expr file.exists('absent')", say("c")),
            chunk("eval=redo", "#| echo: false", say("d")),
        ],
        "b",
    ),
    "eval by numbers": (
        [
            chunk("eval=c(1, 4)", say("a"), "# A note", "if (TRUE)", say("b"), say("c")),
            chunk("eval=-1", say("d"), say("e")),
        ],
        "a c e",
    ),
    "eval by default": (
        [
            chunk("", say("a")),
            DEFAULT_OFF,
            chunk("", say("b")),
            chunk("eval=TRUE", say("c"), "library(knitr); opts_chunk$set(eval = TRUE)"),
            chunk("", say("d"), "opts_chunk$set(eval = FALSE)"),
            chunk("", say("e")),
        ],
        "a c d",
    ),
    "templates and hooks": (
        [
            chunk("", "knitr::opts_template$set(slow = list(eval = FALSE))"),
            chunk("", "knitr::opts_hooks$set(answer = function(options) { options$eval <- FALSE; options })"),
            chunk("opts.label='slow'", say("a")),
            chunk("answer=TRUE", say("b")),
            chunk("", say("c")),
        ],
        "c",
    ),
    "an early exit": ([chunk("", "knitr::knit_exit()", say("a")), chunk("eval=TRUE", say("b"))], "a"),
    "an inline exit": ([chunk("", say("a")), "The end. `r knitr::knit_exit()`", chunk("", say("b"))], "a"),
    "params": (
        [
            PARAMS,
            chunk("eval=params$redo", say("a")),
            chunk("", "cat(class(params$n), format(params$day), params$site, file = 'ran.txt')"),
        ],
        "integer 2020-02-29 north",
    ),
    "errors": (
        [
            chunk("error=TRUE", say("a"), "stop('one')", say("b")),
            chunk("error=1", "stop('two')", say("c")),
            chunk("", "knitr::opts_chunk$set(error = TRUE)"),
            chunk("", "1 +", "'text'", say("d")),
            chunk("error=FALSE", "stop('three')", say("e")),
            chunk("", say("f")),
        ],
        "a b d",
    ),
    "an error in a hidden chunk": ([chunk("error=TRUE, include=FALSE", "stop('one')"), chunk("", say("a"))], ""),
    "an option that fails": ([chunk("", say("a")), chunk("eval=absent", say("b")), chunk("", say("c"))], "a"),
    "reused code": (
        [
            chunk("first, eval=FALSE", say("a")),
            chunk("ref.label='first'"),
            chunk("", "<<first>>", say("b")),
            chunk("", f"writeLines({say('c')!r}, 'c.R'); writeLines(c('```{{r}}', {say('d')!r}, '```'), 'd.Rmd')"),
            chunk("file='c.R'"),
            chunk("child='d.Rmd'"),
            chunk("child='d.Rmd', eval=FALSE"),
        ],
        "a a b c d",
    ),
    "folders": (
        [
            chunk("", "dir.create('inner', FALSE); setwd('inner')"),
            chunk("", say("a"), "knitr::opts_knit$set(root.dir = normalizePath('inner'))"),
            chunk("eval=basename(getwd()) == 'inner'", "cat('b', file = '../ran.txt', append = TRUE)"),
        ],
        "a b",
    ),
    "fences": (
        [
            f"> ```{{r}}\n> {say('a')}\n> ```\n",
            f"````{{verbatim}}\n```{{r}}\n{say('b')}\n```\n````\n",
            f"```{{{{r}}}}\n{say('c')}\n```\n",
            f"- Item\n\n    ```{{r}}\n    {say('d')}\n    ```\n",
            "```\nNever closed\n",
            chunk("", say("e")),
        ],
        "a d e",
    ),
}


@needs_r
@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_same_code_runs_as_in_knitr(app, tmp_path, name):
    parts, expected = DOCUMENTS[name]
    session = opened(app, tmp_path / "a.Rmd", *parts)
    subprocess.run(["Rscript", "-e", KNIT], cwd=tmp_path, capture_output=True, check=True)
    assert words(tmp_path) == expected
    for _ in range(2):
        (session.workspace / "ran.txt").unlink(missing_ok=True)
        session.call("run_cells")
        assert words(session.workspace) == expected


@needs_r
def test_a_default_holds_for_later_chunks_alone_and_outlasts_a_sleep(app, tmp_path):
    session = opened(app, tmp_path / "a.Rmd", chunk("", say("above")), DEFAULT_OFF, chunk("", say("below")))
    above, _, below = chunk_entries(session)
    session.call("run_cells")
    session.call("sleep_kernel", language="r")
    off, ran = session.call("run_cells", entry_ids=[below, above])["cells"]
    assert (off["status"], ran["status"]) == ("skipped", "ok") and "#| eval: true" in off["error"]
    assert off["cell_id"] not in [attempt["cell_id"] for attempt in session.every("list_attempts")]
    session.prints(say("typed"), "r")
    assert words(session.workspace) == "above above typed"


@needs_r
def test_params_follow_the_header_and_are_replayed(app, tmp_path):
    session = opened(app, tmp_path / "a.Rmd", PARAMS, chunk("", "writeLines(print(params$site), 'site.txt')"))
    header, entry = [entry["entry_id"] for entry in session.every("list_notebook")]
    assert "north" in stream(session.call("run_cells", entry_ids=[entry])["cells"][0])
    session.call("edit_cell", entry_id=header, code=PARAMS.replace("north", "south"))
    assert "south" in stream(session.call("run_cells", entry_ids=[entry])["cells"][0])
    assert session.call("reproduce", path="site.txt")["verdict"] == "identical"
    session.call("edit_cell", entry_id=header, code="---\nparams:\n  site: [\n---")
    with refused("invalid", "params in the document's header"):
        session.call("run_cells")


@needs_r
def test_a_replay_runs_the_same_parts_of_each_chunk(app, tmp_path):
    parts = [
        chunk("", "redo <- TRUE"),
        chunk("eval=-2", "x <- 1", "x <- 100"),
        chunk("eval=redo, error=TRUE", "stop('shown')", "x <- x + 1"),
        chunk("", "writeLines(format(x), 'x.txt')"),
    ]
    session = opened(app, tmp_path / "a.Rmd", *parts)
    session.call("run_cells")
    assert (session.workspace / "x.txt").read_text() == "2\n"
    assert session.call("reproduce", path="x.txt")["verdict"] == "identical"


@pytest.mark.parametrize(
    "header",
    [
        "execute:\n  eval: false",
        "eval: false",
        "format:\n  html:\n    execute: {eval: false}",
        "knitr:\n  opts_chunk:\n    eval: no",
    ],
)
def test_a_quarto_header_switches_python_chunks_off_with_no_need_of_r(app, tmp_path, header):
    chunks = python_chunk("a"), python_chunk("b", "#| eval: true"), python_chunk("c", "# | eval: false")
    session = opened(app, tmp_path / "a.qmd", f"---\ntitle: A: flawed title\n{header}\n---", *chunks)
    assert session.call("run_cells")["is_complete"]
    assert words(session.workspace) == "b" and session.state("r") == "none"


def test_nothing_runs_if_quartos_execution_is_disabled(app, tmp_path):
    session = opened(
        app, tmp_path / "a.qmd", "---\nexecute:\n  enabled: false\n---", python_chunk("a", "#| eval: true")
    )
    assert "enabled: false" in session.call("run_cells")["cells"][0]["error"] and words(session.workspace) == ""


def test_a_quarto_project_gives_defaults_that_the_document_can_change(app, tmp_path):
    (tmp_path / "part").mkdir()
    (tmp_path / "_quarto.yml").write_text("project:\n  type: book\nexecute:\n  eval: true\n  error: true\n")
    (tmp_path / "part/_metadata.yml").write_text("execute:\n  eval: false\n")
    for header, expected in ("title: T", ""), ("execute:\n  eval: true", "a"):
        parts = f"---\n{header}\n---", chunk("", "1 / 0", engine="python"), python_chunk("a")
        session = opened(app, tmp_path / "part/a.qmd", *parts)
        session.call("run_cells")
        assert words(session.workspace) == expected


@needs_r
def test_r_decides_for_the_python_chunks_beside_it(app, tmp_path):
    chunks = python_chunk("a", "#| eval: !expr redo"), python_chunk("b"), DEFAULT_OFF, python_chunk("c")
    session = opened(app, tmp_path / "a.qmd", chunk("", "redo <- FALSE"), *chunks)
    session.call("run_cells")
    assert words(session.workspace) == "b"


def test_options_that_cannot_be_read_stop_the_run(app, tmp_path):
    session = opened(app, tmp_path / "a.qmd", python_chunk("a", "#| eval: [false"), python_chunk("b"))
    first, second = session.call("run_cells")["cells"]
    assert (first["status"], second["status"]) == ("error", "skipped") and "YAML of its options" in first["error"]
    assert words(session.workspace) == ""


def test_outside_a_document_a_python_cell_runs_whatever_its_comments(session):
    session.call("insert_cell", code="#| eval: false\nprint(1)")
    assert stream(session.call("run_cells")["cells"][0]) == "1\n"


def test_exec_succeeds_with_chunks_that_are_off_or_may_fail(home, tmp_path):
    def exit_code(*chunks):
        (tmp_path / "a.qmd").write_text("\n".join(chunks))
        command = [BINARY, "exec", tmp_path / "a.qmd"]
        return subprocess.run(command, env=app_environment(home), capture_output=True, check=False).returncode

    assert exit_code(python_chunk("a", "#| eval: false"), chunk("error=TRUE", "1 / 0", engine="python")) == 0
    assert exit_code(chunk("", "1 / 0", engine="python")) == 1
    assert words(tmp_path) == ""


@needs_r
def test_an_export_gives_the_options_back(app, tmp_path):
    parts = [
        PARAMS + "\n",
        chunk("slow, eval=params$redo, fig.cap='a, b'", "#| echo: false", say("a")),
        chunk("", "#| label: off", "#| eval: false", say("b")),
        chunk("bad, error=TRUE", "stop('shown')"),
        chunk("query, connection=db", "select 1", engine="sql"),
        chunk("last", say("c")),
    ]
    session = opened(app, tmp_path / "a.Rmd", *parts)
    for _ in "before a run", "after it":
        session.call("export_notebook", path=str(tmp_path / "out.qmd"))
        assert (tmp_path / "out.qmd").read_text() == "\n".join(parts)
        session.call("export_notebook", path=str(tmp_path / "out.ipynb"))
        cells = [cell for cell in json.loads((tmp_path / "out.ipynb").read_text())["cells"] if "outputs" in cell]
        assert "params <-" in "".join(cells[0]["source"])
        skipped, fails = ["skip-execution"], ["raises-exception"]
        assert [cell["metadata"].get("tags") for cell in cells] == [None, skipped, skipped, fails, None]
        session.call("run_cells")
