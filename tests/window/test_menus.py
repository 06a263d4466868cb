"""Menus: their keys, where the focus goes when they close, and their place in the window."""

from harness.access import Keyboard
from harness.window import Key, Window

INSIDE_WINDOW = """const { left, top, right, bottom } = arguments[0].getBoundingClientRect();
return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;"""


def test_a_menu_is_used_by_keys_and_gives_the_focus_back(window: Window) -> None:
    window.button("New session").click()
    keyboard = Keyboard(window)
    export = window.button("Export")
    window.execute("arguments[0].focus()", export)

    window.keys(Key.ENTER)
    keyboard.lands_on("Report")
    window.keys(Key.END)
    keyboard.lands_on("Save as a notebook file")
    window.keys(Key.UP)
    keyboard.lands_on("Session package")
    window.keys(Key.UP)
    keyboard.lands_on("Sources as BibTeX")
    window.keys("n")
    keyboard.lands_on("Notebook")
    window.keys(Key.ESCAPE)
    window.gone(".menu")
    keyboard.lands_on("Export")

    for chord in ([Key.TAB], [Key.SHIFT, Key.TAB]):
        window.keys(Key.DOWN)
        keyboard.lands_on("Report")
        window.keys(*chord)
        window.gone(".menu")
        keyboard.lands_on("Export")
    assert export.attribute("aria-expanded") == "false"


def test_what_an_item_opens_gets_the_focus(window: Window) -> None:
    window.button("New session").click()
    keyboard = Keyboard(window)
    window.find(".session-row").hover()
    window.button("Actions for New session").click()
    window.click(".menu-item", "Rename")
    keyboard.lands_on("Session name")
    keyboard.write("Plate 4\n")

    window.button("Actions for Plate 4").click()
    window.click(".menu-item", "Delete")
    window.find("dialog.confirm")
    window.keys(Key.ESCAPE)
    keyboard.lands_on("Actions for Plate 4")


def test_a_menu_stays_in_the_window_and_closes_on_a_click_outside(window: Window) -> None:
    window.button("New session").click()
    for trigger in (".destination-line", ".notebook .pane-header > .icon-button[aria-haspopup=menu]"):
        window.click(trigger)
        window.wait(lambda: window.execute(INSIDE_WINDOW, window.find(".menu")), "the menu to lie inside the window")
        window.find(".new-session").hover()
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        window.act({"type": "pointer", "id": "mouse", "actions": press})
        window.gone(".menu")
    assert len(window.find_all(".session-row")) == 1, "the click that closed a menu also pressed a button"
