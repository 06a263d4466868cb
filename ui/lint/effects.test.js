// The lint rules refuse effects that could return something other than a clean-up.
import { dirname } from "node:path";
import { ESLint } from "eslint";
import { expect, test } from "vitest";

const eslint = new ESLint({ cwd: dirname(import.meta.dirname) });

async function isRefused(code) {
  const [{ messages }] = await eslint.lintText(code, { filePath: "src/sample.ts" });
  return messages.some(({ ruleId }) => ruleId === "no-restricted-syntax");
}

test.each([
  ["useEffect(() => row?.scrollIntoView(), [])", true],
  ["React.useLayoutEffect(() => scrollTo(0, 0))", true],
  ["useEffect(() => { if (row) return row.scrollIntoView(); })", true],
  ["useEffect(async () => { await load(); })", true],
  ["useEffect(settle)", true],
  ["useEffect(() => { row?.scrollIntoView(); })", false],
  ["useEffect(() => { if (!row) return; return () => { return row.remove(); }; })", false],
  ["useEffect(() => { rows.map((row) => { return row.id; }); })", false],
])("%s", { timeout: 90_000 }, async (code, refused) => expect(await isRefused(code)).toBe(refused));
