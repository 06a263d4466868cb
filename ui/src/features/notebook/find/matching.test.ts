// Finding and replacing in one text.
import { expect, test } from "vitest";
import { matchesIn, patternOf, replaceMatches, type Query } from "./matching";

function replaceAll(code: string, part: Partial<Query>, replacement: string) {
  const query = { text: "", matchesCase: false, isWholeWord: false, isRegex: false, ...part };
  const pattern = patternOf(query);
  return pattern && replaceMatches(code, matchesIn(code, pattern, query), query, replacement);
}

test("plain text has no special characters, on either side", () => {
  expect(replaceAll("df$a + DF$A + dfxa", { text: "df$a" }, "$&\\n")).toBe("$&\\n + $&\\n + dfxa");
  expect(replaceAll("a.b A.B axb", { text: "a.b", matchesCase: true }, "c")).toBe("c A.B axb");
});

test("a whole word ends at a letter of any script", () => {
  expect(replaceAll("μ μg μ_1 (μ)", { text: "μ", isWholeWord: true }, "mu")).toBe("mu μg μ_1 (mu)");
});

test("a regular expression has groups, anchors and lookarounds, and never matches nothing", () => {
  const regex = (text: string) => ({ text, isRegex: true });
  expect(replaceAll("a1 b2\nc3", regex("^(\\w)(?=\\d)"), "$1$1\\t")).toBe("aa\t1 b2\ncc\t3");
  expect(replaceAll("df.a", regex("df\\.(?<name>\\w)"), "df$$$<name> $& $7")).toBe("df$a df.a $7");
  expect(replaceAll("ab", regex("x*"), "-")).toBe("ab");
  expect(() => replaceAll("ab", regex("("), "")).toThrow(SyntaxError);
});
