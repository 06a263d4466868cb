// The line that stands for a tool call.
import { expect, test } from "vitest";
import type { JsonValue } from "@/shared/api/bindings";
import { describeCall } from "./steps";

test.each<[string, JsonValue, string, string]>([
  ["edit_file", { new: "b", old: "a", path: "fit.py" }, "Edit file", "fit.py"],
  ["grep", { path: "data", pattern: "NA" }, "Search in files", "NA in data"],
  ["delegate", { tasks: ["a", "b"] }, "Delegate", "2 tasks"],
  ["tick_step", { step: 2 }, "Tick off step", "2"],
  ["install_packages", { language: "r", packages: ["lme4", "car"] }, "Install packages", "lme4, car"],
  [
    "call_tool",
    { name: "web_fetch", arguments: { page: 2, url: "https://a.example" } },
    "Read web page",
    "https://a.example",
  ],
  ["science_search", { database: "uniprot", limit: 5, query: "lysozyme" }, "Search UniProt", "lysozyme"],
  ["call_tool", { name: "science_fetch", arguments: { database: "pubmed", id: "7" } }, "Fetch from PubMed", "7"],
  ["submit_job", { compute: "hpc", script: "#!/bin/sh\n\nfold a.fa\nls" }, "Submit job", "fold a.fa"],
  ["mcp__lab__find_sample", { id: "S1" }, "lab: find_sample", "S1"],
  ["constructor", null, "constructor", ""],
])("%s", (name, given, label, subject) => {
  expect(describeCall(name, given)).toEqual({ label, subject });
});
