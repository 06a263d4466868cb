// An icon for a file, chosen by its extension.
import { File, FileCode, FileImage, FileSpreadsheet, FileText, NotebookText } from "lucide-react";

export function FileIcon({ path }: { path: string }) {
  if (/\.(?:[ct]sv|xlsx?|ods|parquet)$/i.test(path)) return <FileSpreadsheet />;
  if (/\.(?:png|jpe?g|gif|svg|tiff?|webp)$/i.test(path)) return <FileImage />;
  if (/\.(?:ipynb|rmd|qmd)$/i.test(path)) return <NotebookText />;
  if (/\.(?:py|r|sh)$/i.test(path)) return <FileCode />;
  if (/\.(?:txt|md|pdf|docx)$/i.test(path)) return <FileText />;
  return <File />;
}
