// Shows the output that holds a number beside the conversation, and highlights its line.
import { showCell, showInPane } from "@/entities/turn/shownStep";
import { findMessage, useHistory } from "@/entities/turn/store";
import { call } from "@/shared/api/backend";
import type { Claim } from "@/shared/api/bindings";
import { useOpenSessionId } from "@/shared/state/shownSessions";
import { strings } from "./strings";

const HIGHLIGHT = "source-line";
const SHOWN_MS = 6000;
/** How long a pane may take to load and to draw the output. */
const DRAWING_MS = 20_000;

let clear: (() => void) | undefined;

const nextPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

export async function showSource(claim: Claim) {
  const id = claim.cell_id ?? claim.message_id ?? "";
  await (claim.cell_id === null ? showMessage(id) : showCellById(id));
  const output = await outputOf(id);
  if (!output) return;
  const evidence = (claim.evidence ?? "").replace(/^…|…$/g, "").trim();
  if (!lineOf(output, evidence)) {
    for (const more of output.querySelectorAll<HTMLElement>(".stream + .link-button")) more.click();
    await nextPaint();
  }
  highlight(output, lineOf(output, evidence));
}

async function showCellById(cell_id: string) {
  const session_id = useOpenSessionId.getState();
  if (session_id === null) return;
  const known = useHistory
    .getState()
    .exchanges.flatMap(({ cells }) => cells)
    .find((cell) => cell.cell_id === cell_id);
  const cell = known ?? (await call("get_cell", { session_id, cell_id }));
  if (session_id === useOpenSessionId.getState()) await showCell(cell);
}

async function showMessage(messageId: string) {
  const found = await findMessage(messageId);
  if (!found) throw new Error(strings.notShown);
  const { message, exchange } = found;
  const toolCall = exchange.messages.flatMap(({ tool_calls }) => tool_calls).find(({ id }) => id === message.call_id);
  if (toolCall) showInPane({ kind: "call", id: toolCall.id, call: toolCall, result: message });
  else showInPane({ kind: "message", id: messageId, message });
}

/** Waits until the notebook or the step's pane has drawn the output. Undefined if the user went elsewhere meanwhile. */
async function outputOf(id: string): Promise<HTMLElement | undefined> {
  const selector = `[data-source="${CSS.escape(id)}"] .outputs:not(.conversation *)`;
  const deadline = performance.now() + DRAWING_MS;
  while (performance.now() < deadline) {
    await nextPaint();
    const output = [...document.querySelectorAll<HTMLElement>(selector)].find(
      (element) => element.offsetHeight > 0 && !element.closest("[inert]"),
    );
    if (output) return output;
  }
  return undefined;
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
