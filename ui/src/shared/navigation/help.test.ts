// Which code is only a question about a name.
import { expect, test } from "vitest";
import { helpTopicOf } from "./help";

test.each([
  ["pd.merge?", "pd.merge"],
  [" ?lm\n", "lm"],
  ["? stats::t.test", "stats::t.test"],
  ["größe?", "größe"],
  ["len??", null],
  ["??regression", null],
  ["np.*sum*?", null],
  ["x = 1\nx?", null],
  ["# why?", null],
])("%j asks about %j", (code, name) => {
  expect(helpTopicOf(code)).toBe(name);
});
