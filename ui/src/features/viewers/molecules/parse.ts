// Splits a SMILES or SDF file into its molecules. Their chemistry is read when they are drawn.

export interface Entry {
  name: string;
  notation: "smiles" | "molfile";
  text: string;
  /** Where it starts, from 1. */
  line: number;
  fields: [name: string, value: string][];
}

const IS_SMILES = /^(?:canonical_?|isomeric_?)?smiles$/i;
const unquoted = (field: string) => field.trim().replace(/^"(.*)"$/, "$1");

export function parseSmiles(text: string): Entry[] {
  const entries: Entry[] = [];
  let header: string[] | undefined;
  let gap = " ";
  text.split("\n").forEach((raw, at) => {
    const line = raw.trim();
    if (/^(?:#|[\s,;]*$)/.test(line)) return;
    // The header or else the first gap tells the separator, since names have spaces and commas of their own.
    if (!header) gap = line.includes("\t") ? "\t" : (/[,; ]/.exec(line)?.[0] ?? " ");
    const fields = (gap === " " ? line.split(/\s+/) : splitFields(raw, gap)).map(unquoted);
    if (entries.length === 0 && fields.some((field) => IS_SMILES.test(field))) {
      header = fields;
      return;
    }
    const column = header?.findIndex((field) => IS_SMILES.test(field)) ?? 0;
    const rest = fields.toSpliced(column, 1).filter((field) => gap !== " " || !/^\|.*\|$/.test(field));
    const titles = header?.toSpliced(column, 1) ?? [];
    const oneName = gap === " " && titles.length < 2;
    entries.push({
      name: oneName ? rest.join(" ") : (rest[0] ?? ""),
      notation: "smiles",
      text: fields[column] ?? "",
      line: at + 1,
      fields: oneName ? [] : rest.slice(1).map((value, index) => [titles[index + 1] ?? "", value]),
    });
  });
  return entries;
}

const splitFields = (line: string, gap: string) =>
  [...line.matchAll(new RegExp(`(?:^|${gap})("[^"]*"|[^${gap}]*)`, "g"))].map(([, field = ""]) => field);

export function parseSdf(text: string): Entry[] {
  let line = 1;
  return text.split(/^\$\$\$\$.*\n?/m).flatMap((record) => {
    const lines = record.split("\n");
    const start = line;
    line += lines.length;
    if (!record.trim()) return [];
    // Three lines come before the counts, but editors add and strip blank ones.
    const counts = lines.findIndex((item) => /V[23]000\s*$/i.test(item));
    const header = counts < 0 ? lines.slice(0, 3) : ["", "", "", ...lines.slice(0, counts)].slice(-3);
    const fields = [...record.matchAll(/^>[^<\n]*<([^>\n]+)>.*\n((?:.+\n?)*)/gm)].map(
      ([, name = "", value = ""]): [string, string] => [name, value.trim()],
    );
    const name = header[0]?.trim() || (fields.find(([name]) => /name|^id$/i.test(name))?.[1] ?? "");
    const body = lines.slice(counts < 0 ? 3 : counts);
    return [{ name, notation: "molfile" as const, text: [...header, ...body].join("\n"), line: start, fields }];
  });
}
