// What the reader sees of a turn.
import { expect, test } from "vitest";
import type { ToolCall } from "@/shared/api/bindings";
import { cell, child, message, turn } from "@/shared/state/samples";
import { partsOf } from "./parts";

const toolCall = (name: string): ToolCall => ({
  id: name,
  wire_id: name,
  name,
  ordinal: 0,
  raw_arguments: "{}",
  arguments: {},
  parse_error: null,
  provider_meta: null,
});

test.each([
  ["Look.\n```python\nx = 1\n```\nThen.", "x = 1", ["Look.", "cell", "Then."]],
  ["```python\r\nx = 1\r\n```\r\n", "x = 1\n", ["cell"]],
  ["1. Do\n   ~~~r\n   x\n   y\n   ~~~", "x\ny", ["1. Do", "cell"]],
  [
    "```text\nnote\n```\n```python\nx\n```\n```python\ny\n```",
    "x",
    ["```text\nnote\n```", "cell", "```python\ny\n```"],
  ],
  ["````python\ns = '''\n```\n'''\n````", "s = '''\n```\n'''", ["cell"]],
])("the fence that ran is shown once, as its cell: %j", (content, code, shown) => {
  const parts = partsOf({
    turn: turn(),
    messages: [message({ content })],
    cells: [cell({ code, message_id: "m" })],
    artifacts: [],
  });
  expect(parts.map((part) => (part.kind === "prose" ? part.text : part.kind))).toEqual(shown);
});

test("a step has its result, and finalize_response is hidden", () => {
  const messages = [
    message({ tool_calls: [toolCall("list_dir"), toolCall("finalize_response")] }),
    message({ message_id: "r1", role: "tool", call_id: "list_dir", content: "a.csv" }),
    message({ message_id: "r2", role: "tool", call_id: "finalize_response", content: "ok" }),
    message({ message_id: "end", content: "Done." }),
  ];
  expect(partsOf({ turn: turn(), messages, cells: [], artifacts: [] })).toMatchObject([
    { kind: "step", result: { content: "a.csv" } },
    { kind: "prose", text: "Done." },
  ]);
});

test("children follow the reply that asked for them, and a later message of the user's steers", () => {
  const messages = [
    message({ message_id: "q", role: "user" }),
    message({ message_id: "a", tool_calls: [toolCall("delegate")], created_at: 1 }),
    message({ message_id: "s", role: "user", created_at: 3 }),
    message({ message_id: "b", tool_calls: [toolCall("glob")], created_at: 4 }),
  ];
  const parts = partsOf({ turn: turn(), messages, cells: [], artifacts: [] }, [
    child("c", { turn: turn({ started_at: 2 }) }),
  ]);
  expect(parts.map(({ kind }) => kind)).toEqual(["question", "step", "children", "steer", "step"]);
});
