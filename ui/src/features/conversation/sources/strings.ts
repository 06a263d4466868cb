// Words about databases, the web, and what answers cite. None may say that a source supports a statement.
import { counted, formatMoment } from "@/shared/design/quantities";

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
  sources: "Sources",
  export: "Export BibTeX",
  number: (place: number) => `[${place}]`,
  numbered: (place: number, title: string) => `Source ${place}: ${title}`,
  authors: (names: string[]) => (names.length > 3 ? `${names.slice(0, 3).join(", ")} et al.` : names.join(", ")),
  retrieved: (at: number) => `retrieved ${formatMoment(at)}`,
  caveat: "This shows only that it was retrieved, not that it says this.",
  mentionedTitle: (text: string) => `${text} was mentioned, but not looked up`,
  mentionedText: "It stands in a record, an output or your own message. Its own record was not retrieved.",
  untraced: "not retrieved",
  untracedTitle: (text: string) => `${text} was not retrieved`,
  untracedText:
    "Nothing in this session retrieved or showed it. The model may have recalled it or made it up, so check it before you cite it.",
  summary: (texts: string[]) =>
    `${counted(texts.length, "identifier")} came from nothing that this session retrieved: ${texts.join("; ")}`,
  found: "What was found",
  hits: (count: number, total: number | null) =>
    total !== null && total > count
      ? `${count} of ${total.toLocaleString()}`
      : count === 0
        ? "No results"
        : counted(count, "result"),
  kept: "Kept reply",
  keptText: "The service was not reached, so this is what it answered earlier.",
  more: (count: number) => `Show ${count} more`,
  services: {
    lead: "The agent can search these, and asks before it first reaches each host. What it retrieves is kept with the session.",
    search: "Web search",
    engine: "Search engine",
    noEngine: "The agent cannot search the web until one of these is set up.",
    needsAddress: (label: string) => `${label} needs the address of an instance. Give it below.`,
    needsKey: (label: string) => `${label} needs an API key. Give it below.`,
    databases: "Databases",
    email: "Contact email",
    emailText: "Optional. It is sent to the databases that ask who is calling, some of which then answer faster.",
    emailExample: "you@example.edu",
    edit: (label: string) => `Edit ${label}`,
    noAddress: "No address yet",
    ownAddress: "Your address",
    hasKey: "Key saved",
    address: "Address, or that of a mirror",
    addressExample: "https://search.example.edu",
    key: "API key",
    keyKept: "Saved. Type to replace it.",
    removeKey: "Remove the saved key",
    offline: "Assay is offline, so none of these can be reached. The switch is under General.",
    save: "Save",
    saved: "Saved.",
    cancel: "Cancel",
  },
};
