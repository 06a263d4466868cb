// Numbers of tokens, as people write them.
import { expect, test } from "vitest";
import { tokensIn } from "./tokenCount";

test.each([
  ["", 0],
  [" 32768 ", 32768],
  ["32,768", 32768],
  ["2.000.000", 2e6],
  ["32\u202f768", 32768],
  ["８１９２", 8192],
  ["128k", 128_000],
  ["1.1 M", 1_100_000],
])("%j is %d", (text, tokens) => expect(tokensIn(text)).toBe(tokens));

test.each(["lots", "-5", "1.5", "1,5M", "0x10", "9".repeat(30)])("%j is refused", (text) =>
  expect(() => tokensIn(text)).toThrow("not a number of tokens"),
);
