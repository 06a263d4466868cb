// Sorts outputs into figures, other formatted results, and printed text.
import type { Output } from "@/shared/api/bindings";

export type ResultKind = "figure" | "formatted" | "text";

/** Null for an error or a warning. */
export function resultKind(output: Output): ResultKind | null {
  if (output.output_type === "error") return null;
  if (output.output_type === "stream") return output.name === "stdout" && output.text.trim() !== "" ? "text" : null;
  const types = Object.keys(output.data);
  const html = output.data["text/html"];
  if (types.includes("application/vnd.plotly.v1+json")) return "figure";
  if (html !== undefined) return /<(?:canvas|iframe|img|script|svg)\b/i.test(String(html)) ? "figure" : "formatted";
  if (types.some((type) => type.startsWith("image/"))) return "figure";
  return types.includes("text/markdown") || types.includes("text/latex") ? "formatted" : "text";
}
