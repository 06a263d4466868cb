// Addresses in prose that do and do not name a file of the workspace.
import { expect, test } from "vitest";
import { workspacePath } from "./workspacePath";

test.each([
  ["./plots/my%20fit.png", "", "plots/my fit.png"],
  ["../data.csv#row=2", "notes/may", "notes/data.csv"],
  ["yield_50%.png", "", "yield_50%.png"],
  ["../secret.png", "", null],
  ["%2E%2E%5Csecret.png", "", null],
  ["/etc/hosts", "", null],
  ["//example.org/a.png", "", null],
  ["https://example.org/a.png", "", null],
  ["#methods", "notes", null],
  ["", "notes", null],
])("%j from %j is %j", (address, folder, path) => {
  expect(workspacePath(address, folder)).toBe(path);
});
