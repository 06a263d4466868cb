"""The settings screen."""

from collections.abc import Callable

from harness.fakes import Model, api_error
from harness.window import Window


def test_a_model_is_connected_used_and_deleted(open_window: Callable[..., Window], model: Model) -> None:
    window = open_window(connected=False)
    window.click(".card.connect")
    window.find(".key-storage", "a file that only you can read")
    window.find("[name=base_url]").type(f"{model.url}/v1")
    window.find("[name=api_key]").type("key-typed-here")
    window.button("Add an extra header").click()
    window.find("[aria-label='Header name']").type("X-Campus")
    window.find("[aria-label='Header value']").type("north")
    window.button("List models").click()
    window.button("scripted").click()

    model.says(api_error(401, "Incorrect API key"))
    window.button("Test connection").click()
    window.find("dialog .callout.error", "key")
    model.says("Hello.")
    window.button("Test connection").click()
    window.find("dialog .callout.success", "The model answered")
    window.button("Save").click()
    window.find(".setting-row.model", "Default")
    window.button("Close").click()

    window.find(".composer textarea").type("Hi\n")
    window.find(".turn[data-status=completed]", "Hello.")
    assert model.headers[-1]["authorization"] == "Bearer key-typed-here"
    assert model.headers[-1]["x-campus"] == "north"

    window.button("Settings").click()
    window.button("Delete scripted").click()
    window.find("dialog.confirm").button("Delete").click()
    window.find("dialog.settings h3", "Connect a model")


def test_the_theme_is_kept(window: Window) -> None:
    window.button("Settings").click()
    window.button("General").click()
    window.find("html[data-scheme=light]")
    window.button("Dark").click()
    window.find("html[data-scheme=dark]")
    window.restart()
    window.find("html[data-scheme=dark]")


def test_a_missing_interpreter_is_named_and_leads_to_the_setting(open_window: Callable[..., Window]) -> None:
    window = open_window(ASSAY_PYTHON="/nowhere/python")
    window.button("Python kernel").click()
    window.button("Start").click()
    window.find(".kernel-trouble", "/nowhere/python").button("Set an interpreter…").click()
    window.find("dialog.settings [name=python]")
    window.find("dialog.settings .callout", "ASSAY_PYTHON")
