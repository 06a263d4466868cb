// A turn as the reader sees it: prose, tool steps and cells, in the order that they happened.
import type { Cell, Child, Exchange, Message, ToolCall } from "@/shared/api/bindings";

export type Part = { key: string } & (
  | { kind: "question" | "steer" | "prose" | "draft"; text: string }
  | { kind: "children"; children: Child[] }
  | { kind: "cell"; cell: Cell }
  | { kind: "step"; call: ToolCall; result: Message | undefined }
);

/** This tool's call is hidden, since its summary is repeated as the turn's last message. */
const FINALIZE = "finalize_response";

/** A turn, with the index range of the messages to show. */
export type TurnSlice = Exchange & { from?: number; to?: number };

/** `children` are those that the turn's own agent delegated to. Each follows the reply that asked for it. */
export function partsOf({ messages, cells, from = 0, to }: TurnSlice, children: Child[] = []): Part[] {
  const results = new Map(messages.map((message) => [message.call_id, message]));
  const cellOf = new Map(cells.toReversed().map((cell) => [cell.message_id, cell]));
  const question = messages.find((message) => message.role === "user");
  const acting = messages.filter((message) => message.tool_calls.length > 0 || cellOf.has(message.message_id));
  const delegatingMessages = children.map(
    ({ turn }) => acting.findLast((message) => message.created_at <= turn.started_at) ?? acting[0],
  );
  return messages.slice(from, to).flatMap(({ message_id: key, role, content, tool_calls }, offset): Part[] => {
    if (role === "user") return [{ key, kind: key === question?.message_id ? "question" : "steer", text: content }];
    if (role !== "assistant") return [];
    const cell = cellOf.get(key);
    // An answer that was sent back over untraced numbers has no marks. Show it as a draft, not as the answer.
    const isAnswer = !cell && tool_calls.length === 0 && !/```|~~~/.test(content);
    if (isAnswer && /\d/.test(content) && messages[from + offset + 1]?.role === "assistant") {
      return [{ key, kind: "draft", text: content }];
    }
    const [before, after] = cell ? aroundFence(content, cell.code) : [content, ""];
    const steps = tool_calls
      .filter((call) => call.name !== FINALIZE)
      .map((call): Part => ({ key: call.id, kind: "step", call, result: results.get(call.id) }));
    const ran: Part[] = cell ? [{ key: cell.cell_id, kind: "cell", cell }] : [];
    const asked = children.filter((_, index) => delegatingMessages[index]?.message_id === key);
    const tree: Part[] = asked.length > 0 ? [{ key: `${key}-children`, kind: "children", children: asked }] : [];
    return [...prose(key, before), ...ran, ...prose(`${key}-after`, after), ...steps, ...tree];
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
