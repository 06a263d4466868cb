// Completing `@path`. A bar stands for the caret.
import { expect, test } from "vitest";
import { mentionAt, suggestionsFor, insertMention } from "./mention";

const file = (path: string) => ({ path: path.replace(/\/$/, ""), is_dir: path.endsWith("/"), size: 0 });
const at = (marked: string) => mentionAt(marked.replace("|", ""), marked.indexOf("|"));

test.each(["me@lab|", "fit@coef|", "@a.csv |", '@"a b.csv"|', "café@x|"])("%s is no mention", (marked) => {
  expect(at(marked)).toBeNull();
});

test.each([
  ["See @pl|", "plate.csv", "See @plate.csv |"],
  ["看@|", "run 1.csv", '看@"run 1.csv" |'],
  ["@ra| now", "raw data/", '@"raw data/| now'],
  ['@"raw data/a|b.csv" now', "raw data/a.csv", '@"raw data/a.csv" |now'],
  ["@p|late.csv now", "pilot.csv", "@pilot.csv |now"],
])("%s takes %s", (marked, path, expected) => {
  const mention = at(marked);
  const done = mention && insertMention(marked.replace("|", ""), mention, file(path));
  expect(done).toEqual({ text: expected.replace("|", ""), caret: expected.indexOf("|") });
});

test("names that start with what was typed come first", () => {
  const entries = ["d/.plate", "d/old_plate.csv", "d/Plate.csv", "d/x.csv"].map(file);
  expect(suggestionsFor("pla", entries).map(({ path }) => path)).toEqual(["d/Plate.csv", "d/old_plate.csv"]);
});
