// Reads FASTA, FASTQ, Clustal and Stockholm, told apart by their contents.
import { strings } from "./strings";

export interface Sequence {
  name: string;
  letters: string;
  /** One character for each letter, in FASTQ. */
  quality?: string;
}

export interface Sequences {
  format: "FASTA" | "FASTQ" | "Clustal" | "Stockholm";
  records: Sequence[];
  notes: string[];
}

const LETTERS = /^[A-Za-z*.?~-]*$/;
const BLOCKS = /^(?:CLUSTAL|MUSCLE|PROBCONS|MSAPROBS|Kalign)/i;

/** With `isCut`, the text is only the start of the file, and may end anywhere. */
export function parseSequences(text: string, isCut = false): Sequences {
  const lines = text.split("\n").map((line) => line.trimEnd());
  if (isCut && lines.length > 2) lines.pop();
  const start = lines.findIndex((line) => /^\s*[>@]|^# STOCKHOLM/.test(line) || BLOCKS.test(line));
  const first = lines[start]?.trim();
  if (first === undefined) throw new Error(text.trim() ? strings.unknown : strings.empty);
  const notes = lines.slice(0, start).some((line) => /^[^#;]/.test(line)) ? [strings.skipped(start)] : [];
  if (first.startsWith(">")) return { format: "FASTA", records: fasta(lines, start), notes };
  if (first.startsWith("@")) return { format: "FASTQ", records: fastq(lines, start, isCut), notes };
  const end = lines.indexOf("//");
  if (end >= 0 && lines.slice(end + 1).some(Boolean)) notes.push(strings.firstAlignment);
  const records = blocks(end < 0 ? lines : lines.slice(0, end), start, isCut);
  return { format: first.startsWith("#") ? "Stockholm" : "Clustal", records, notes };
}

/** Spaces and positions, as in text pasted from GenBank, are not letters. */
function lettersOf(line: string, at: number) {
  const letters = line.replace(/[\s\d]/g, "");
  if (!LETTERS.test(letters)) {
    throw new Error(
      strings.badLetter(
        at + 1,
        [...letters].find((item) => !LETTERS.test(item)),
      ),
    );
  }
  return letters;
}

function fasta(lines: string[], start: number) {
  const records: Sequence[] = [];
  for (let at = start; at < lines.length; at++) {
    const line = lines[at]?.trimStart() ?? "";
    const last = records.at(-1);
    if (line.startsWith(">")) records.push({ name: line.slice(1).trim(), letters: "" });
    else if (last && !/^[;#]/.test(line)) last.letters += lettersOf(line, at);
  }
  return records;
}

function fastq(lines: string[], start: number, isCut: boolean) {
  const records: Sequence[] = [];
  for (let at = start; at < lines.length;) {
    const line = at + 1;
    const head = lines[at++]?.trimStart();
    if (!head) continue;
    if (!head.startsWith("@")) throw new Error(strings.noRead(line));
    let letters = "";
    let quality = "";
    for (; at < lines.length && !lines[at]?.trimStart().startsWith("+"); at++) {
      letters += lettersOf(lines[at] ?? "", at);
    }
    // Qualities may start with @ or +, so only their number tells where they end.
    for (at++; at < lines.length && quality.length < letters.length; at++) quality += lines[at]?.trimStart();
    if (quality.length === letters.length) records.push({ name: head.slice(1), letters, quality });
    else if (!isCut || at < lines.length) throw new Error(strings.badQuality(line, letters.length));
  }
  return records;
}

const OLD_PHRED_SHIFT = 64 - 33;

/**
 * Illumina wrote qualities as Phred+64 until 2011. Returns the reads converted from that, or null unless all qualities
 * are in its range and some are high in it.
 */
export function fromPhred64(records: Sequence[]): Sequence[] | null {
  const has = (pattern: RegExp) => records.some(({ quality = "" }) => pattern.test(quality));
  if (has(/[^;-j]/) || !has(/[[-j]/)) return null;
  const shift = (letter: string) => String.fromCharCode(letter.charCodeAt(0) - OLD_PHRED_SHIFT);
  return records.map((record) => ({ ...record, quality: record.quality?.replace(/./g, shift) }));
}

function blocks(lines: string[], start: number, isCut: boolean) {
  const byName = new Map<string, string>();
  for (let at = start + 1; at < lines.length; at++) {
    const line = lines[at] ?? "";
    // Annotations, and the marks of conservation.
    if (/^\s*#|^[\s*:.]*$/.test(line)) continue;
    const [name = "", ...parts] = line.trim().split(/\s+/);
    byName.set(name, (byName.get(name) ?? "") + lettersOf(parts.join(""), at));
  }
  const records = [...byName].map(([name, letters]) => ({ name, letters }));
  const [first] = records;
  if (!first) throw new Error(strings.noSequences);
  const odd = isCut ? undefined : records.find(({ letters }) => letters.length !== first.letters.length);
  if (odd) throw new Error(strings.ragged(first, odd));
  return records;
}

export function isNucleic(records: Sequence[]): boolean {
  const sample = records
    .slice(0, 50)
    .map(({ letters }) => letters.slice(0, 2000).replace(/[^a-z]/gi, ""))
    .join("");
  return sample.replace(/[acgtun]/gi, "").length <= sample.length * 0.1;
}

/** A column's commonest letter, and the share of sequences that have it. */
export function consensusAt(records: Sequence[], column: number): [letter: string, share: number] {
  const counts = new Map<string, number>();
  for (const { letters } of records) {
    const letter = letters.charAt(column).toUpperCase();
    if (letter >= "A" && letter <= "Z") counts.set(letter, (counts.get(letter) ?? 0) + 1);
  }
  const [letter, count] = [...counts].reduce((best, other) => (other[1] > best[1] ? other : best), ["-", 0]);
  return [letter, count / records.length];
}
