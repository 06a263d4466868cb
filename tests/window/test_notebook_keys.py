"""Jupyter's keys, in the window."""

from harness.window import Key, Window

CELLS = """return [...document.querySelectorAll(".entry")].map((one) =>
  (one.getAttribute("aria-current") === "true" ? ">" : "") +
  one.querySelector(".code, .cm-content, .markdown, .hint").innerText.trim())"""


def test_a_notebook_is_written_and_arranged_without_the_mouse(window: Window) -> None:
    def press(keys):
        for key in keys:
            window.keys(key)

    def expect(*cells):
        """The selected one is marked with `>`."""
        window.wait(lambda: tuple(window.execute(CELLS)) == cells, f"the cells {cells}")

    def write(text):
        window.find(".entry .cm-content").type(text)

    window.find(".prompt .cm-content").fill("p = 6")
    window.keys(Key.SHIFT, Key.ENTER)
    window.find(".entry[data-status=ok]")
    press([Key.ESCAPE, "b", Key.ENTER])
    write("p * 7")
    window.keys(Key.ALT, Key.ENTER)
    expect("p = 6", "p * 7", ">")
    write("Notes")
    press([Key.ESCAPE, "m"])
    window.find(".note", "Notes")
    press("k")
    window.find(".entry[aria-current=true] .stream", "42")
    press("o")
    window.gone(".stream")
    press("o")
    window.find(".stream")

    press("dkd")
    expect(">p = 6", "p * 7", "Notes")
    press("jdd")
    expect("p = 6", ">Notes")
    press("z")
    expect("p = 6", ">p * 7", "Notes")
    press("xv")
    expect("p = 6", "Notes", ">p * 7")
    press([Key.UP, "y", "c", Key.UP, "v"])
    expect("p = 6", ">Notes", "Notes", "p * 7")
    assert not window.find_all(".note")
    window.keys(Key.SHIFT, "M")
    expect("p = 6", ">Notes\n\nNotes", "p * 7")
    press([Key.ENTER])
    window.find(".entry .cm-content")
    press([Key.HOME])
    window.keys(Key.CONTROL, Key.SHIFT, "-")
    expect("p = 6", "Notes", ">Notes", "p * 7")

    press([Key.ESCAPE, "a", Key.ENTER])
    write("while True: pass")
    window.keys(Key.SHIFT, Key.ENTER)
    expect("p = 6", "Notes", "while True: pass", ">Notes", "p * 7")
    window.find(".entry[data-activity=running]")
    press("ii")
    window.find(".entry[data-status=interrupted]")
    press("00")
    window.find("dialog.confirm").button("Restart").click()
    window.find(".entry:focus")
    press([Key.DOWN])
    window.keys(Key.CONTROL, Key.ENTER)
    window.find(".entry[aria-current=true] .error-output", "NameError")
