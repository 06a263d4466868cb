// Files of molecules, and their drawings.
import { expect, test } from "vitest";
import { draw } from "./drawing";
import { parseSdf, parseSmiles } from "./parse";

const METHANOL = `  2  1  0  0  0  0  0  0  0  0999 V2000
    0.0000    0.0000    0.0000 C   0  0
    1.4000    0.0000    0.0000 O   0  0
  1  2  1  0
M  END
`;

test.each([
  "CCO ethyl alcohol",
  "# solvents\n\nCCO\tethyl alcohol\t46\n",
  "SMILES Name\nCCO ethyl alcohol",
  'name,smiles\n"ethyl alcohol",CCO',
  "name,smiles\nethyl alcohol,CCO",
  "CCO;ethyl alcohol",
])("%j is one named molecule", (text) => {
  expect(parseSmiles(text)).toMatchObject([{ text: "CCO", name: "ethyl alcohol" }]);
});

test("an SDF gives names, fields and lines, even where a blank name was stripped", () => {
  const entries = parseSdf(`methanol\n x\n\n${METHANOL}> <pKa>\n15.5\n\n$$$$\n x\n\n${METHANOL}$$$$\n\n`);
  expect(entries).toMatchObject([
    { name: "methanol", line: 1, fields: [["pKa", "15.5"]] },
    { name: "", line: 13, fields: [] },
  ]);
  expect(entries.map(draw)).toMatchObject([{ formula: "CH4O" }, { formula: "CH4O" }]);
});

test("a bad molecule says why, and spoils no other", () => {
  expect(parseSmiles(`C1CC ring\nc1ccccc1\n${"C".repeat(301)}`).map(draw)).toMatchObject([
    { failure: expect.stringContaining("line 1") },
    { formula: "C6H6" },
    { failure: expect.stringContaining("more than 300 atoms") },
  ]);
  expect(parseSdf(`a\n\n\n${METHANOL.slice(0, 90)}`).map(draw)).toEqual([
    { failure: expect.stringContaining("cut short") },
  ]);
});
