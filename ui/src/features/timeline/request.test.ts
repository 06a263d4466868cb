// Requests on each wire, as they are read.
import { expect, test } from "vitest";
import { sectionsOf } from "./request";

const url = "data:image/png;base64,AAAA";
const user = (key: string, ...parts: unknown[]) => ({ role: "user", [key]: parts });

test.each([
  [
    "Chat Completions",
    {
      messages: [
        { role: "system", content: "Rules" },
        user("content", { type: "text", text: "Hi" }, { type: "image_url", image_url: { url } }),
      ],
    },
  ],
  [
    "Responses",
    {
      instructions: "Rules",
      input: [user("content", { type: "input_text", text: "Hi" }, { type: "input_image", image_url: url })],
    },
  ],
  [
    "Anthropic",
    {
      system: [{ type: "text", text: "Rules" }],
      messages: [
        user(
          "content",
          { type: "text", text: "Hi" },
          { type: "image", source: { media_type: "image/png", data: "AAAA" } },
        ),
      ],
    },
  ],
  [
    "Gemini",
    {
      systemInstruction: { parts: [{ text: "Rules" }] },
      contents: [user("parts", { text: "Hi" }, { inlineData: { mimeType: "image/png", data: "AAAA" } })],
    },
  ],
  [
    "Ollama",
    {
      messages: [
        { role: "system", content: "Rules" },
        { role: "user", content: "Hi", images: ["AAAA"] },
      ],
    },
  ],
])("%s", (_, request) => {
  expect(sectionsOf(JSON.stringify(request))?.slice(1)).toEqual([
    { title: "System", pieces: [{ kind: "text", text: "Rules" }] },
    {
      title: "User",
      pieces: [
        { kind: "text", text: "Hi" },
        { kind: "image", text: url },
      ],
    },
  ]);
});

test("what is not understood is still shown, and a remote image is not loaded", () => {
  const content = [{ image_url: { url: "https://a.example/x.png" } }];
  const sections = sectionsOf(JSON.stringify({ seed: 7, messages: [{ role: "user", content, extra: "kept" }] }));
  const pieces = sections?.flatMap((section) => section.pieces) ?? [];
  expect(pieces.map(({ kind }) => kind)).toEqual(["json", "json", "json"]);
  expect(pieces.map(({ text }) => text).join()).toMatch(/seed[^]*a\.example[^]*kept/);
  expect(sectionsOf("not JSON")).toBeNull();
});
