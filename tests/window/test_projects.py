"""A project's pages: instructions, memory, privacy and skills."""

from collections.abc import Callable
from pathlib import Path

from harness.fakes import Model, Site
from harness.window import Window


def new_project(window: Window, name: str) -> None:
    window.button("New project").click()
    window.find("[aria-label='Project name']").fill(name)
    window.button("Create").click()
    window.find(f".project-group[aria-label='{name}'] [data-open=true]")


def show(window: Window, page: str) -> None:
    window.click(".open-settings")
    window.click(f"dialog nav [value={page}]")


def ask(window: Window, question: str) -> str:
    """Closes the settings first. Gives the turn's text."""
    window.button("Close").click()
    window.find(".composer textarea").type(f"{question}\n")
    return window.find(".turn[data-status=completed]", question).text


def test_instructions_and_memory_reach_the_model(window: Window, model: Model) -> None:
    show(window, "project")
    assert window.find("[name=name]").prop("value") == "My work"
    window.find("[name=instructions]").fill("µ" * 4001)
    window.button("Save").click()
    window.find("dialog .callout.error", "8000")
    window.button("Memory").click()
    window.button("Instructions").click()
    assert window.find("[name=instructions]").prop("value") == "µ" * 4001
    window.find("[name=instructions]").fill("Report in µM.")
    window.button("Save").click()
    window.find("dialog .callout.success")

    window.button("Memory").click()
    fresh = window.find("[aria-label='Something to remember']")
    fresh.fill("x" * 1001)
    window.button("Add").click()
    window.find("dialog .callout.error", "1000")
    assert fresh.prop("value") == "x" * 1001
    for text in ["Plate <7> is spoilt", "The freezer is broken"]:
        fresh.fill(text)
        window.button("Add").click()
        window.find(".memory", text)
        window.wait(lambda: fresh.prop("value") == "", "the field to empty")
    window.find(".memory", "freezer").button("Delete this memory").click()
    window.find("dialog.confirm").button("Delete").click()
    window.gone(".memory", "freezer")
    window.button("Edit this memory").click()
    window.find("textarea[aria-label=Memory]").fill("Plate <8> is spoilt")
    window.button("Save").click()
    window.find(".memory", "Plate <8>")

    model.says("Noted.")
    ask(window, "Hi")
    assert "Report in µM." in model.heard(0)
    assert "Plate <8> is spoilt" in model.heard(0)
    assert "freezer" not in model.heard(0)
    assert not window.find_all(".project-group")


def test_a_private_project_sends_only_to_an_approved_model(window: Window, model: Model) -> None:
    new_project(window, "Patients")
    show(window, "privacy")
    window.button("Private project").click()
    window.find("dialog .callout.warning", "No model is approved")
    window.find(".approval", model.url)
    window.find(".project-group[aria-label=Patients] .private-mark")
    assert not model.requests

    window.button("Approve scripted").click()
    window.find(".approval", "This computer")
    model.says("Hello.")
    assert "Hello." in ask(window, "Hi")

    window.click("[data-open=true] [aria-haspopup]")
    window.click(".menu-item", "My work")
    window.find("dialog.confirm", "not private").button("Cancel").click()
    window.find(".project-group[aria-label=Patients] .session-row")

    show(window, "privacy")
    window.button("Private project").click()
    window.find("dialog.confirm").button("Stop").click()
    window.gone(".private-mark")


def test_approving_one_model_does_not_renew_another_that_was_pointed_elsewhere(
    open_window: Callable[..., Window], model: Model, site: Site, home: Path
) -> None:
    entry = '[models.{0}]\nprovider = "openai-compatible"\nbase_url = "{1}"\nmodel = "{0}"\n'
    (home / "config.toml").write_text(entry.format("first", model.url) + entry.format("second", model.url))
    window = open_window(connected=False)
    show(window, "privacy")
    window.button("Private project").click()
    window.button("Approve first").click()
    window.find("[aria-label='Approve first'][aria-checked=true]")
    window.button("Models").click()
    window.button("Edit first").click()
    window.find("[name=base_url]").fill(site.url)
    window.button("Save").click()
    window.find(".setting-row.model", site.url)

    window.button("Privacy").click()
    window.find(".lapsed", model.url)
    window.button("Approve second").click()
    window.find("[aria-label='Approve second'][aria-checked=true]")
    window.find("[aria-label='Approve first'][aria-checked=false]")
    assert not window.find_all(".lapsed")


def test_a_project_is_renamed_and_deleted_once_it_is_empty(window: Window) -> None:
    new_project(window, "Pilot")
    show(window, "project")
    window.find("[name=name]").fill("Pilot 2")
    window.button("Save").click()
    window.find(".project-title", "Pilot 2")
    assert window.find(".project-deletion button").prop("disabled")
    window.button("Close").click()

    window.click("[data-open=true] [aria-haspopup]")
    window.click(".menu-item", "My work")
    window.find(".project-group", "No sessions").find("header").hover()
    window.button("Settings of Pilot 2").click()
    window.button("Delete").click()
    window.find("dialog.confirm").button("Delete").click()
    window.gone(".project-group")
    window.find(".session-row")


def test_skills_are_switched_for_a_session_and_for_its_project(window: Window, model: Model, home: Path) -> None:
    for name, text in [("plate-qc", "---\nname: plate-qc\ndescription: Checks <controls>.\n---\nDo."), ("torn", "---")]:
        (home / "skills" / name).mkdir(parents=True)
        (home / "skills" / name / "SKILL.md").write_text(text)
    show(window, "skills")
    window.button("Start a session").click()
    assert "Yours" in window.find(".skill", "Checks <controls>.").text
    window.find(".skill:has(.problem)", "torn")

    def switch(label: str, to: str) -> None:
        window.button(label).click()
        window.find(f"[aria-label='{label}'][aria-checked={to}]")

    switch("plate-qc in this project", "false")
    window.find("[aria-label='plate-qc in this session'][aria-checked=false]")
    switch("plate-qc in this session", "true")
    switch("curve-fitting in this session", "false")
    window.find("[aria-label='curve-fitting in this project'][aria-checked=true]")
    model.says("Hello.")
    ask(window, "Hi")
    assert "plate-qc" in model.heard(0)
    assert "curve-fitting" not in model.heard(0)
