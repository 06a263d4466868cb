// Sequence files, as programs and people save them.
import { expect, test } from "vitest";
import { consensusAt, isNucleic, parseSequences } from "./parse";

const pairs = (text: string, isCut = false) =>
  parseSequences(text, isCut).records.map(({ name, letters }) => `${name}=${letters}`);

test.each([
  ["FASTA", ">a\nAC-\nGT\n>b\nACTGA"],
  ["FASTA", "; a note\n\n> a \n  1 AC- GT \n\n>b\nACTGA\n\n"],
  ["Clustal", "CLUSTAL W (1.83)\n\na  AC- 2\nb  ACT 3\n   ** \n\na  GT 4\nb  GA 5\n   *.\n"],
  ["Stockholm", "# STOCKHOLM 1.0\n#=GF ID x\na AC-GT\n#=GR a SS <<.>>\nb ACTGA\n//\n"],
])("%s reads as its sequences", (format, text) => {
  expect(parseSequences(text)).toMatchObject({ format, notes: [] });
  expect(pairs(text)).toEqual(["a=AC-GT", "b=ACTGA"]);
});

test("qualities may look like the start of a read, and may be wrapped", () => {
  expect(parseSequences("@r1\nACGT\n+\n@III\n@r2\nAC\nGT\n+r2\n+I\nII\n").records).toEqual([
    { name: "r1", letters: "ACGT", quality: "@III" },
    { name: "r2", letters: "ACGT", quality: "+III" },
  ]);
});

test("the start of a large file ends at its last whole read", () => {
  expect(pairs("@r1\nAC\n+\nII\n@r2\nACGT\n+\nI", true)).toEqual(["r1=AC"]);
});

test.each([
  ["", "empty"],
  ["<html>Not found</html>", "not FASTA"],
  [">a\nACGT\nAC$T", "Line 3 has “$”"],
  ["@r1\nACGT\n+\nII", "read on line 1 has 4 bases"],
  ["@r1\nAC\n+\nII\nACGT", "@ on line 5"],
  ["CLUSTAL\n\na ACGT\nb AC\n", "a has 4 columns, but b has 2"],
])("%j is refused with its cause", (text, cause) => expect(() => parseSequences(text)).toThrow(cause));

test("what is left out is said", () => {
  expect(parseSequences("My primers\n>a\nAC").notes).toEqual(["Skipped 1 line before the first sequence"]);
  expect(parseSequences("# STOCKHOLM 1.0\na AC\n//\n# STOCKHOLM 1.0\nb A\n//").notes).toHaveLength(1);
});

test("the alphabet and the consensus ignore gaps and case", () => {
  const { records } = parseSequences(">a\nac--\n>b\nAG--\n>c\nAGU-\n>d\nTG--");
  expect([isNucleic(records), isNucleic([{ name: "", letters: "MKVLAAGIC" }])]).toEqual([true, false]);
  expect([0, 2, 3].map((column) => consensusAt(records, column).join())).toEqual(["A,0.75", "U,0.25", "-,0"]);
});
