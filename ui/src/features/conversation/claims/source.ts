// Scrolls to the output that holds a number, and highlights its line.
import { revealEntry } from "@/entities/notebook/store";
import { rowShowing } from "@/entities/turn/rows";
import { revealTurn, useHistory } from "@/entities/turn/store";
import type { Claim } from "@/shared/api/bindings";
import { strings } from "./strings";

const HIGHLIGHT = "source-line";
const SHOWN_MS = 6000;

let clear: (() => void) | undefined;

const nextPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

export async function showSource(claim: Claim) {
  const sourceElement = await findSourceElement(claim);
  if (!sourceElement) throw new Error(strings.notShown);
  // Expand a collapsed step by clicking it, as the user would.
  sourceElement.querySelector<HTMLElement>(".step > [aria-expanded=false]")?.click();
  await nextPaint();
  const output = sourceElement.querySelector<HTMLElement>(".outputs") ?? sourceElement;
  const evidence = (claim.evidence ?? "").replace(/^…|…$/g, "").trim();
  if (!lineOf(output, evidence)) {
    for (const more of output.querySelectorAll<HTMLElement>(".stream + .link-button")) more.click();
    await nextPaint();
  }
  highlight(output, lineOf(output, evidence));
}

/** Finds the element that shows the source. Only rows near the view are rendered, so it may have to scroll first. */
async function findSourceElement({ cell_id, message_id }: Claim): Promise<HTMLElement | null> {
  const id = cell_id ?? message_id ?? "";
  const find = (pane: string) => document.querySelector<HTMLElement>(`${pane} [data-source="${CSS.escape(id)}"]`);
  if (find(".conversation")) return find(".conversation");
  const isNear = rowShowing(useHistory.getState(), id) !== undefined;
  if (!isNear && cell_id !== null && (await revealEntry(cell_id))) return find(".workbench");
  await revealTurn(id);
  return find(".conversation");
}

/** Finds the evidence in an output. The model saw tables as text, so a table row is matched ignoring spacing. */
function lineOf(output: HTMLElement, evidence: string): Range | null {
  if (evidence === "") return null;
  const range = new Range();
  const texts = document.createTreeWalker(output, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const at = texts.currentNode.nodeValue?.indexOf(evidence) ?? -1;
    if (at < 0) continue;
    range.setStart(texts.currentNode, at);
    range.setEnd(texts.currentNode, at + evidence.length);
    return range;
  }
  const bare = (text: string) => text.replace(/[\s|]+/g, "");
  const row = [...output.querySelectorAll("tr")].find((hTMLTableRowElement) =>
    bare(hTMLTableRowElement.textContent).includes(bare(evidence)),
  );
  if (row) range.selectNodeContents(row);
  return row ? range : null;
}

function highlight(output: HTMLElement, line: Range | null) {
  clear?.();
  // Older webviews cannot highlight a range. There, only the output is outlined.
  const highlights = "highlights" in CSS ? CSS.highlights : undefined;
  output.dataset.traced = "true";
  if (line) highlights?.set(HIGHLIGHT, new Highlight(line));
  output.scrollIntoView({ block: "center" });
  if (line) centre(line);
  const timer = setTimeout(() => clear?.(), SHOWN_MS);
  clear = () => {
    clearTimeout(timer);
    delete output.dataset.traced;
    highlights?.delete(HIGHLIGHT);
  };
}

/** A range has no `scrollIntoView`. A long output scrolls inside a list that scrolls too. */
function centre(line: Range) {
  for (let box = line.startContainer.parentElement; box; box = box.parentElement) {
    if (!/auto|scroll/.test(getComputedStyle(box).overflowY)) continue;
    box.scrollTop += line.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
  }
}
