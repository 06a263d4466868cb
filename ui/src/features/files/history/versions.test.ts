// The versions of a file, as the history lists them.

import { expect, test } from "vitest";
import type { Artifact } from "@/shared/api/bindings";
import { grouped, latest } from "./versions";

const version = (path: string, version: number, cell_id: string | null = null) =>
  ({ path, version, cell_id }) as Artifact;

test("a file that was written several times gets one card, for its last version", () => {
  const all = [version("a", 1), version("b", 1), version("a", 3), version("a", 2), version("b", 1)];
  expect(latest(all)).toEqual([version("a", 3), version("b", 1)]);
});

test("only the groups that grow are replaced", () => {
  const before = grouped(new Map(), [version("a", 1, "x"), version("b", 1, "y")], (artifact) => artifact.cell_id);
  const after = grouped(before, [version("c", 1, "y"), version("d", 1)], (artifact) => artifact.cell_id);
  expect(after.get("x")).toBe(before.get("x"));
  expect([before.get("y")?.length, after.get("y")?.length, after.size]).toEqual([1, 2, 2]);
});
