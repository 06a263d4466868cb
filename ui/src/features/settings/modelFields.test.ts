// Saved secrets stay unless the user changes them.
import { expect, test } from "vitest";
import { draftOf, fieldsOf } from "./modelFields";

const fields = fieldsOf(
  {
    name: "m",
    provider: "ollama",
    base_url: null,
    model: "m",
    context_length: 8192,
    has_key: true,
    headers: ["X-Lab"],
    from_environment: false,
  },
  "deepseek",
);

test("an untouched form sends no secret", () => {
  expect(JSON.parse(JSON.stringify(draftOf(fields, "m")))).toEqual({
    name: "m",
    provider: "ollama",
    base_url: null,
    model: "m",
    context_length: 8192,
    headers: [{ name: "X-Lab" }],
  });
});

test("a key is replaced without the space that pasting adds, or removed", () => {
  expect(draftOf({ ...fields, key: " new\n" }, "m").api_key).toBe("new");
  expect(draftOf({ ...fields, keepKey: false }, "m").api_key).toBe("");
});
