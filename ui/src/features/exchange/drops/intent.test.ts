// What a drop is taken to mean.
// @vitest-environment happy-dom
import { expect, test } from "vitest";
import { intentOf } from "./intent";

test.each([
  [["/a/data.csv"], false, true, "copy"],
  [["/a/study"], true, false, "copy"],
  [["/a/study"], true, true, "in_place"],
  [["/a/study.assay"], true, false, "copy"],
  [["C:\\a\\Fit.RMD", "C:\\a\\b.ipynb"], false, false, "notebook"],
  [["/a/fit.R"], false, false, "script"],
  [["/a/fit.py", "/a/helpers.py"], false, false, "copy"],
  [["/a/fit.ipynb", "/a/data.csv"], false, false, "copy"],
  [["/a/study.assay"], false, true, "package"],
  [["/a.ipynb/assay"], false, false, "copy"],
])("%j (folder: %s, on the sidebar: %s) means %s", (paths, isFolder, onSidebar, intent) => {
  expect(intentOf({ paths, isFolder }, onSidebar)).toBe(intent);
});
