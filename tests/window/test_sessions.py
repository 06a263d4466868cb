"""The list of sessions."""

from harness.window import Key, Window


def test_sessions_are_named_switched_and_deleted(window: Window) -> None:
    window.find(".prompt .cm-content").fill("first = 1")
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".session-row", "first = 1").hover()
    window.button("Actions for first = 1").click()
    window.button("Rename").click()
    window.find(".session-name").type("Growth <curves>\n")
    window.find(".conversation h1", "Growth <curves>")

    window.find(".composer textarea").type("unsent")
    window.click(".new-session")
    window.gone(".entry")
    assert window.find(".composer textarea").prop("value") == ""
    window.click(".session-title", "Growth")
    window.find(".entry", "first = 1")
    assert window.find(".composer textarea").prop("value") == "unsent"

    window.button("Actions for Growth <curves>").click()
    window.button("Delete").click()
    window.find("dialog.confirm").button("Delete").click()
    window.gone(".session-row", "Growth")
    window.restart()
    window.find(".session-row", "New session")
    assert len(window.find_all(".session-row")) == 1
