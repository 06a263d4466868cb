"""Secrets are masked in what goes to a model or into an export. Every key here is made up."""

import base64
import gzip
import json
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from harness.client import Session, until
from harness.fakes import call, fence, tool_results

SECRET = "made-up-quartz-lantern-0417"
OTHER = "invented-basalt-compass-9921"
MARK = re.compile(r"\[secret:[\w.-]+:[a-z]{6}\]")


def heard(model):
    return json.dumps(model.requests, ensure_ascii=False)


def turn(session, model, *steps):
    model.says(*[fence(step) if isinstance(step, str) else step for step in steps], "Done.")
    assert session.ask("Go on")["status"] == "completed"


def packaged(session, path):
    notes = session.call("export_session", path=str(path))["notes"]
    with zipfile.ZipFile(path) as package:
        return b"".join(map(package.read, package.namelist())).decode(errors="replace"), " ".join(notes)


FILES = {
    ".env": "export LAB_TOKEN={} # the lab's",
    "deep/er/.env.local": 'LAB_ACCESS="{}"',
    "prod.env": "\ufeffA=1\r\nDATABASE_URL=postgres://me:{}@db/lab\r\n",
    "old/.env": "# OLD_API_KEY={}",
    ".Renviron": "db.password = '{}'",
    ".Rprofile": 'Sys.setenv(A = "b", REDCAP_TOKEN = "{}")',
    ".streamlit/secrets.toml": '[db]\npassword = "{}"',
    "secrets.yaml": "db:\n  password: {}",
    "kaggle.json": '{{"username":"me","key":"{}"}}',
    ".netrc": "machine a login b password {}",
    ".pgpass": "db:5432:lab:me:{}",
    "sql/.env": "ODBC=Server=a;Pwd={};Database=b",
}


def test_the_secrets_of_each_kind_of_file_are_masked(session, model):
    values = {name: f"{number}-{base64.b32encode(bytes([number]) * 5).decode()}!" for number, name in enumerate(FILES)}
    values["deep/er/.env.local"] = SECRET
    session.put({name: text.format(values[name]) for name, text in FILES.items()})
    turn(session, model, f"for name in {list(FILES)}: print(open(name, encoding='utf-8-sig').read())")
    assert [name for name, value in values.items() if value in heard(model)] == []
    assert len(set(MARK.findall(model.heard()))) == len(FILES)
    assert SECRET in str(session.every("list_cells")), "the user still sees it"


def test_ordinary_values_and_lookalikes_stay(session, model):
    settings = (
        "DEBUG=true\nPORT=5432\nSORT_KEY=species\nUSE_AUTH=false\nMODEL=lab-model-3-5-large-20241022\nMAX_TOKEN_LIMIT=4096\n"
        "TOKEN_URL=https://example.org/oauth/token/endpoint\nKEY_FILE=./keys/a.json\nDATA=cohort_2024/raw_counts_v12.csv\n"
        "API_KEY=your_api_key_here\nOTHER_KEY=${API_KEY}\nJWT_EXPIRY=3600\nAUTH_DRIVER=database\nMAX_TOKEN=4096\n"
        "COHORT=UKBB_Imaging_2021_release3\nSAMPLE_SET=GSE123456_batch2_2024run\n"
    )
    text = "postgres 1234 AKIAGLLKEAGYDVSLVKPM sk-learn-compatible-estimator-api postgresql://{user}:{word}@db a://b:80/c@d"
    session.put({".env": settings, "db/.env": "DB_PASSWORD=postgres\nPIN_PASS=1234\n", "a.txt": text})
    turn(session, model, [call("read_file", path=path) for path in (".env", "a.txt", "db/.env")])
    *ordinary, weak = tool_results(model.requests[-1])
    assert ordinary == [settings, text]
    assert "postgres" not in weak and "1234" not in weak, "a common word is masked after its name"


def test_a_secret_is_masked_however_it_is_printed(session, model):
    value = 'pa"ss\\w/o+rd&-quartz-lantern-0417-granite-meadow-5583-copper-violin'
    session.put({".env": f"DB_PASSWORD='{value}'\nSHORT_PASSWORD=hunter2"})
    code = """
import base64, html, json, urllib.parse, pandas
word, short = [line.split('=', 1)[1].strip("'") for line in open('.env').read().splitlines()]
print(short, repr(word), json.dumps(json.dumps(word)), urllib.parse.quote(word, safe=''), html.escape(word))
print(pandas.Series([word]), word[:10] + '...', word[-30:])
for user in ('a', 'ab', 'abc'): print(base64.b64encode(f'{user}:{word}'.encode()))
raise ValueError(word)"""
    turn(session, model, code)
    encoded = [base64.b64encode(f"{user}:{value}".encode()).decode()[12:28] for user in ("a", "ab", "abc")]
    assert [part for part in ["hunter2", "quartz", "violin", "rd&", *encoded] if part in heard(model)] == []


def test_well_known_forms_are_masked_wherever_they_are(session, model):
    body = "Zq7" * 12
    keys = [start + body for start in ("sk-", "sk-ant-api03-", "ghp_", "hf_", "glpat-", "xoxb-", "Bearer ")]
    keys += ["AIza" + body[:35], "AKIA" + "ZQ7X" * 4, f"eyJ{body}.eyJ{body}.{body}", "mysql://me:Zq7Zq7@db/lab"]
    keys += ["-----BEGIN OPENSSH " + f"PRIVATE KEY-----\n{body}\n{body}\nZq7=\n-----END OPENSSH PRIVATE KEY-----"]
    session.put({"notes.txt": "\n".join(keys)})
    turn(session, model, call("read_file", path="notes.txt"), "print(repr(open('notes.txt').read()))")
    assert "Zq7" not in heard(model) and "ZQ7X" not in heard(model)


def test_every_kind_of_request_is_masked(launch, model):
    app = launch(LAB_TOKEN=SECRET)
    app.call("add_grant", kind="variable", target="LAB_TOKEN")
    app.call("save_project", project_id="default", instructions=f"Log in with {SECRET}")
    session = Session(app, app.call("create_session"))
    session.put({".env": f"A_KEY={OTHER}"})
    model.says("Done.")
    session.ask(f"Is {SECRET} in @.env, or is it key-for-checks-only?")
    until(lambda: "Write a title" in heard(model), "the request for a title")
    session.prints("import os; word = os.environ['LAB_TOKEN']; host.llm([word, word]); host.delegate([word])")
    assert len(model.requests) >= 5 and all(MARK.search(json.dumps(request)) for request in model.requests)
    assert [word for word in (SECRET, OTHER, "key-for-checks-only") if word in heard(model)] == []


def test_a_file_that_the_running_cell_makes_or_changes_counts(session, model):
    turn(session, model, "import os; os.mkdir('sub')")
    session.put({"first": SECRET, "second": OTHER})
    for name in ("first", "second"):
        session.prints(f"word = open('{name}').read(); open('sub/.env', 'w').write('A_KEY=' + word); host.llm(word)")
    assert SECRET not in heard(model) and OTHER not in heard(model)


def test_a_secret_stays_masked_after_its_file_and_its_variable_are_gone(launch, model, home, tmp_path):
    app = launch(LAB_TOKEN=OTHER)
    app.call("add_grant", kind="variable", target="LAB_TOKEN")
    session = app.create()
    session.put({".env": f"A_KEY={SECRET}"})
    session.prints("import os; print(open('.env').read()[6:], os.environ['LAB_TOKEN'])")
    (session.workspace / ".env").unlink()
    app.quit()
    session = launch().open(session.id)
    fork = Session(session.app, session.call("fork_session"))
    for each in (session, fork):
        turn(each, model)
        assert len(MARK.findall(model.heard())) == 2
    everything = heard(model) + packaged(session, tmp_path / "a.assay")[0]
    assert SECRET not in everything and OTHER not in everything


def rewrites(name, change):
    """A reply that writes back what the model last read, changed."""
    return lambda request: call("write_file", path=name, content=change(tool_results(request)[-1].split("\n[Assay")[0]))


def test_a_model_that_rewrites_or_edits_a_file_keeps_its_secrets(session, model):
    text = f"A_KEY={SECRET}\nDEBUG=true\nB_KEY={OTHER}\n"
    session.put({".env": text})
    turn(session, model, call("read_file", path=".env"), rewrites(".env", lambda seen: seen.replace("true", "false")))
    assert (session.workspace / ".env").read_text() == text.replace("true", "false")
    mark = MARK.search(model.heard())[0]
    turn(session, model, call("edit_file", path=".env", old=f"A_KEY={mark}", new=f"C_KEY='{mark}'"))
    assert (session.workspace / ".env").read_text() == f"C_KEY='{SECRET}'\nDEBUG=false\nB_KEY={OTHER}\n"
    assert SECRET not in heard(model) and OTHER not in heard(model)


def test_a_change_that_would_destroy_a_secret_is_refused(session, model):
    text = f"A_KEY={SECRET}\nDEBUG=true\n"
    session.put({".env": text})
    turn(session, model, call("read_file", path=".env"))
    mark = MARK.search(model.heard())[0]
    for step, cause in [
        (call("write_file", path=".env", content="A_KEY=***\nDEBUG=false\n"), "would destroy its secret"),
        (call("edit_file", path=".env", old=mark, new="[secret:A_KEY]"), "stands for no secret"),
        (f"open('.env', 'w').write('A_KEY={mark}')", "only a mark"),
        ("open('.env', 'w').write('A_KEY=[secret:miscopied]')", "because [secret:miscopied] is only"),
    ]:
        turn(session, model, step)
        assert cause in model.heard() and (session.workspace / ".env").read_text() == text


def test_a_key_can_be_moved_to_an_env_file_and_to_no_other(session, model):
    key = "ghp_" + "Zq7" * 12
    session.put({"fetch.py": f"token = '{key}'\n"})
    turn(session, model, call("read_file", path="fetch.py"))
    mark = MARK.search(model.heard())[0]
    writes = [call("write_file", path=path, content=f"TOKEN={mark}") for path in (".env", "README.md")]
    turn(session, model, writes, call("edit_file", path="fetch.py", old=f"'{mark}'", new="os.environ['TOKEN']"))
    found = [(session.workspace / name).read_text() for name in (".env", "README.md", "fetch.py")]
    assert found == [f"TOKEN={key}", f"TOKEN={mark}", "token = os.environ['TOKEN']\n"]


@pytest.mark.parametrize("name", ["a.ipynb", "a.qmd", "a.html", "a.md"])
def test_a_notebook_or_report_is_masked(session, model, tmp_path, name):
    session.put({".env": f"A_KEY={SECRET}"})
    model.says(f"It is {SECRET}.")
    session.run(f"word = '{SECRET}'; print(word, host.grep('KEY', '.env')); display({{'text/html': word}}, raw=True)")
    session.ask(f"Is it {SECRET}?")
    command = "export_notebook" if name in ("a.ipynb", "a.qmd") else "export_report"
    notes = session.call(command, path=str(tmp_path / name))["notes"]
    text = (tmp_path / name).read_text(encoding="utf-8")
    assert "quartz" not in text and "secret:A" in text and "masked" in " ".join(notes)


def test_a_package_is_masked_and_still_opens(session, tmp_path):
    session.put({".env": f"A_KEY={SECRET}", "long.log": "." * (2**20 - 40_000) + SECRET * 3000 + "." * 2**20})
    (session.workspace / "log.gz").write_bytes(gzip.compress(SECRET.encode()))
    session.prints("word = open('.env').read()[6:]; open('out.txt', 'w').write('one ' + word)")
    session.prints("open('out.txt', 'w').write('two ' + word); print(('.' * 600_000 + word) * 3)")
    session.prints("import pickle; open('state.pkl', 'wb').write(pickle.dumps(word))")
    content, notes = packaged(session, tmp_path / "a.assay")
    assert "quartz" not in content
    assert "masked in: long.log, out.txt" in notes and "left out: log.gz, state.pkl" in notes
    copy = Session(session.app, session.app.call("import_session", path=str(tmp_path / "a.assay")))
    assert MARK.sub("", (copy.workspace / "long.log").read_text()) == "." * (2**21 - 40_000)
    versions = [copy.call("read_text", path="out.txt", version=number)["text"] for number in (1, 2)]
    assert [MARK.sub("", text) for text in versions] == ["one ", "two "]
    assert (session.workspace / "out.txt").read_text() == f"two {SECRET}"


def test_a_request_that_cannot_be_recorded_is_not_sent(session, model, home):
    with closing(sqlite3.connect(home / "store/assay.db")) as store:
        store.execute("CREATE TRIGGER full BEFORE INSERT ON model_calls BEGIN SELECT RAISE(FAIL, 'no room'); END")
    model.says("Done.")
    assert "could not be recorded" in session.ask("Go")["error"]
    assert "could not be recorded" in session.run("host.llm('Go')")["error"]
    assert model.requests == []


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_still_reads_the_projects_renviron(session, model):
    session.put({".Renviron": f"REDCAP_TOKEN={SECRET}\n"})
    model.says(fence("word <- Sys.getenv('REDCAP_TOKEN'); cat(nchar(word), word)", "r"), "Done.")
    session.ask("Go")
    assert f"{len(SECRET)} [secret:REDCAP_TOKEN:" in model.heard() and SECRET not in heard(model)


def test_a_cell_gets_its_own_secret_back_from_the_model(session, model):
    session.put({".env": f"A_KEY={SECRET}\nB_KEY={OTHER}"})
    model.says(lambda request: MARK.search(json.dumps(request))[0])
    assert session.prints("print(host.llm(open('.env').readline()))") == SECRET
    assert SECRET not in heard(model)


def test_a_typed_password_is_masked(session, model):
    session.app.inputs.append(SECRET)
    turn(session, model, "import getpass; print('It is', getpass.getpass())")
    assert "It is [secret:password:" in model.heard() and SECRET not in heard(model)


@pytest.mark.parametrize("step", [call("read_file", path="~/other/.env"), "!cat ~/other/.env"], ids=["tool", "cell"])
def test_a_folder_that_the_user_opens_for_reading_is_searched_too(launch, model, user_home, step):
    (user_home / "other").mkdir()
    (user_home / "other/.env").write_text(f"A_KEY={SECRET}")
    session = launch(HOME=str(user_home)).create()
    session.app.allow = True
    turn(session, model, step)
    assert "A_KEY=[secret:" in model.heard() and SECRET not in heard(model)
