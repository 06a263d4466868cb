// Makes a box a stop for Tab while it can scroll, which WebKit does not do by itself.

let observer: ResizeObserver | undefined;

function update(entries: ResizeObserverEntry[]) {
  for (const { target: box } of entries) {
    const scrolls = box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight;
    if (scrolls) box.setAttribute("tabindex", "0");
    else box.removeAttribute("tabindex");
  }
}

/**
 * Gives a `ref` for the box, or for what holds the boxes that `inner` selects.
 * Call it as you draw, so that they are measured again when what they hold changes.
 */
export const tabStopIfScrolling = (inner?: string) => (element: HTMLElement | null) => {
  if (!element) return;
  const boxes = inner === undefined ? [element] : [...element.querySelectorAll(inner)];
  for (const box of boxes) (observer ??= new ResizeObserver(update)).observe(box);
  return () => boxes.forEach((box) => observer?.unobserve(box));
};
