// The icon of a file's kind.
import { Atom, Braces, Dna, File, FileCode, FileImage, FileSpreadsheet, FileText, Hexagon } from "lucide-react";
import { kindsOf } from "./kinds";

const ICONS = {
  table: FileSpreadsheet,
  image: FileImage,
  pdf: FileText,
  markdown: FileText,
  json: Braces,
  html: FileCode,
  sequences: Dna,
  structure: Atom,
  molecules: Hexagon,
  text: File,
};

export function KindIcon({ path }: { path: string }) {
  const Icon = ICONS[kindsOf(path)[0]];
  return <Icon />;
}
