// The project's lint configuration refuses imports that go up the layers or could close a circle.
import { dirname } from "node:path";
import { ESLint } from "eslint";
import { expect, test } from "vitest";

const eslint = new ESLint({ cwd: dirname(import.meta.dirname) });

async function problemsIn(folder, code) {
  const [{ messages }] = await eslint.lintText(code, { filePath: `src/${folder}/sample.ts` });
  return messages.filter(({ ruleId }) => ruleId === "assay/layers").map(({ messageId }) => messageId);
}

test.each([
  ["app/commands", 'import { a } from "@/features/settings/a"', []],
  ["features/notebook", 'import { a } from "@/entities/cell/a"', []],
  ["features/viewers/pdf", 'import { a } from "../a"', []],
  ["shared/design", 'import icon from "../../../../icons/icon.svg"; import { a } from "react"', []],
  ["shared/design", 'import { a } from "@/entities/session/a"', ["upward"]],
  ["entities/cell", 'import type { A } from "@/features/outputs/a"', ["upward"]],
  ["entities/cell", 'type A = typeof import("@/features/outputs/a")', ["upward"]],
  ["entities/cell", 'export { a } from "@/features/outputs/a"', ["upward"]],
  ["entities/cell", 'export * from "@/features/outputs/a"', ["upward"]],
  ["features/settings", 'await import("@/app/a")', ["upward"]],
  ["features/settings", 'import "../../app/app.css"', ["upward"]],
  ["features/conversation", 'import { a } from "@/features/notebook/a"', []],
  ["features/notebook", 'import { a } from "@/features/conversation/a"', ["upward"]],
  ["features/notebook", 'import { a } from "../outputs/a"', ["relative"]],
  ["features/unknown", "export {}", ["unlisted"]],
])("in %s: %s", { timeout: 90_000 }, async (folder, code, problems) => {
  expect(await problemsIn(folder, code)).toEqual(problems);
});
