// Keeps the webview's own menu for text, links and images. Elsewhere it has only Back and Reload, which ends the terminals.

const HAS_OWN_ITEMS = "input, textarea, [contenteditable], .xterm, a, img";

export function suppressPageMenu() {
  addEventListener("contextmenu", (event) => {
    const { target } = event;
    if (!(target instanceof Element) || target.closest(HAS_OWN_ITEMS)) return;
    const selection = getSelection();
    if (!selection || selection.isCollapsed || !selection.containsNode(target, true)) event.preventDefault();
  });
}
