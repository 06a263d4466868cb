// Which viewers suit a file, told from its name.

export type Kind =
  "table" | "image" | "pdf" | "markdown" | "json" | "html" | "sequences" | "structure" | "molecules" | "text";

/** The first viewer of each line is the one that opens. */
const VIEWS: [extensions: string, kinds: [Kind, ...Kind[]]][] = [
  ["csv tsv tab psv jsonl ndjson", ["table", "text"]],
  ["xlsx xlsm xlsb xls ods parquet pq", ["table"]],
  ["txt dat out prn asc bed gff gff3 gtf vcf", ["text", "table"]],
  ["png jpg jpeg gif webp bmp avif ico tif tiff", ["image"]],
  ["svg", ["image", "text"]],
  ["pdf", ["pdf"]],
  ["md markdown rmd qmd", ["markdown", "text"]],
  ["json geojson ipynb", ["json", "text"]],
  ["html htm", ["html", "text"]],
  ["fasta fa fas fna faa ffn frn mfa afa a2m a3m fastq fq aln clustal clw sto stk stockholm", ["sequences", "text"]],
  ["pdb ent cif mmcif", ["structure", "text"]],
  ["smi smiles sdf sd mol", ["molecules", "text"]],
];
const UNPACKING = new Set<Kind>(["table", "sequences", "structure", "molecules", "json"]);

export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** In lower case, and without a last `.gz`. */
export const extensionOf = (path: string) => /\.([^./]+)$/.exec(path.toLowerCase().replace(/\.gz$/, ""))?.[1] ?? "";

export function kindsOf(path: string): [Kind, ...Kind[]] {
  const extension = extensionOf(path);
  const kinds = VIEWS.find(([extensions]) => extensions.split(" ").includes(extension))?.[1] ?? ["text"];
  return /\.gz$/i.test(path) ? [kinds.find((kind) => UNPACKING.has(kind)) ?? "text"] : kinds;
}
