// Relates the images that cells saved to the figures that they displayed.
import { resultKind } from "@/features/outputs/resultKind";
import type { Artifact, Cell } from "@/shared/api/bindings";
import { kindsOf } from "../kinds";

export const isImage = ({ path }: Artifact) => kindsOf(path)[0] === "image";

/** `fit.png` and `fit.svg` are one figure, which this names. */
export const figureName = (path: string) => path.replace(/\.[^./]+$/, "");

export const countFigures = (cell: Cell) => cell.outputs.filter((output) => resultKind(output) === "figure").length;

/** The names of the figures that a cell saved, if it displayed as many. Their files then need no picture of their own. */
export function displayedFigures(cell: Cell, versions: Artifact[]): string[] {
  const saved = versions.filter((artifact) => artifact.cell_id === cell.cell_id && isImage(artifact));
  const names = new Set(saved.map(({ path }) => figureName(path)));
  return names.size <= countFigures(cell) ? [...names] : [];
}
