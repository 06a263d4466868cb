// Labels for a retrieved record or web page.
import { formatDateTime } from "@/shared/design/quantities";

const databases = new Map([
  ["uniprot", "UniProt"],
  ["pdb", "RCSB PDB"],
  ["alphafold", "AlphaFold DB"],
  ["ensembl", "Ensembl"],
  ["chembl", "ChEMBL"],
  ["pubchem", "PubChem"],
  ["pubmed", "PubMed"],
  ["geo", "GEO"],
  ["arxiv", "arXiv"],
  ["openalex", "OpenAlex"],
  ["crossref", "Crossref"],
  ["web", "Web"],
]);

export const strings = {
  database: (name: string) => databases.get(name.toLowerCase()) ?? name,
  authors: (names: string[]) => (names.length > 3 ? `${names.slice(0, 3).join(", ")} et al.` : names.join(", ")),
  retrieved: (at: number) => `retrieved ${formatDateTime(at)}`,
};
