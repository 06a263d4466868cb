// A turn as the reader sees it: prose, tool steps and cells, in the order that they happened.
import type { Cell, Exchange, Message, ToolCall } from "../api/bindings";

export type Part = { key: string } & (
  | { kind: "question" | "prose"; text: string }
  | { kind: "cell"; cell: Cell }
  | { kind: "step"; call: ToolCall; result: Message | undefined }
);

/** Its summary comes again as the turn's last message. */
const FINALIZE = "finalize_response";

export function partsOf({ messages, cells }: Exchange): Part[] {
  const results = new Map(messages.map((message) => [message.call_id, message]));
  return messages.flatMap(({ message_id: key, role, content, tool_calls }): Part[] => {
    if (role === "user") return [{ key, kind: "question", text: content }];
    if (role !== "assistant") return [];
    const cell = cells.find((cell) => cell.message_id === key);
    const [before, after] = cell ? aroundFence(content, cell.code) : [content, ""];
    const steps = tool_calls
      .filter((call) => call.name !== FINALIZE)
      .map((call): Part => ({ key: call.id, kind: "step", call, result: results.get(call.id) }));
    const ran: Part[] = cell ? [{ key: cell.cell_id, kind: "cell", cell }] : [];
    return [...prose(key, before), ...ran, ...prose(`${key}-after`, after), ...steps];
  });
}

const prose = (key: string, text: string): Part[] => (text.trim() ? [{ key, kind: "prose", text: text.trim() }] : []);

const FENCE =
  /^[ \t]*(?<mark>(?<sign>[`~])\k<sign>{2,})(?!\k<sign>).*\r?\n(?<body>[^]*?)^[ \t]*\k<mark>\k<sign>*[ \t]*$/gm;

/** The text on either side of the fence that holds `code`. A fence in a list loses its indent when it runs. */
function aroundFence(text: string, code: string): [string, string] {
  const bare = (source: string) => source.replace(/\s+/g, "");
  for (const fence of text.matchAll(FENCE)) {
    if (bare(fence.groups?.body ?? "") !== bare(code)) continue;
    return [text.slice(0, fence.index), text.slice(fence.index + fence[0].length)];
  }
  return [text, ""];
}
