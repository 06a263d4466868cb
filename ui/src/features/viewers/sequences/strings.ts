// The sequence viewer's words.
import { count, strings as shared } from "../strings";
import type { Sequence } from "./parse";

const MEND = "Choose Text to see or mend it.";

export const strings = {
  empty: shared.empty,
  unknown: `This is not FASTA, FASTQ, Clustal or Stockholm: no line starts with >, @, CLUSTAL or # STOCKHOLM. ${MEND}`,
  noSequences: "This alignment holds no sequences.",
  badLetter: (line: number, letter?: string) => `Line ${line} has “${letter}”, which is no base or residue. ${MEND}`,
  noRead: (line: number) => `A read should start with @ on line ${line}. ${MEND}`,
  badQuality: (line: number, bases: number) =>
    `The read on line ${line} has ${count(bases, "base")}, but not as many qualities. Is the file cut short? ${MEND}`,
  ragged: (sequence: Sequence, other: Sequence) =>
    `${sequence.name} has ${count(sequence.letters.length, "column")}, but ${other.name} has ${other.letters.length}. ${MEND}`,
  skipped: (lines: number) => `Skipped ${count(lines, "line")} before the first sequence`,
  firstAlignment: "Only the file's first alignment is shown",
  sequences: (number: number) => count(number, "sequence"),
  length: (letters: number, nucleic: boolean) => `${letters.toLocaleString()} ${nucleic ? "nt" : "aa"}`,
  columns: (number: number) => count(number, "column"),
  quality: "Bars show quality, to Phred 40",
  phred64: "Read as Phred+64",
  consensus: "Consensus",
  find: "Find a name",
  layout: "Layout",
  layouts: { wrapped: "List", aligned: "Aligned" },
  noMatch: "No name has this text.",
};
