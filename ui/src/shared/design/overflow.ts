// Makes an element a tab stop while it can scroll, which WebKit does not do by itself.

let observer: ResizeObserver | undefined;

function update(entries: ResizeObserverEntry[]) {
  for (const { target: box } of entries) {
    const scrolls = box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight;
    if (scrolls) box.setAttribute("tabindex", "0");
    else box.removeAttribute("tabindex");
  }
}

/**
 * Returns a `ref` for the scrolling element, or for the container of those that match the selector `inner`.
 * Call it on every render, so that they are measured again when their content changes.
 */
export const tabStopIfScrolling = (inner?: string) => (element: HTMLElement | null) => {
  if (!element) return;
  const boxes = inner === undefined ? [element] : [...element.querySelectorAll(inner)];
  observer ??= new ResizeObserver(update);
  for (const box of boxes) observer.observe(box);
  return () => boxes.forEach((box) => observer?.unobserve(box));
};
