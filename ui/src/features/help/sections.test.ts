// The search of the manual.
import { expect, test } from "vitest";
import { markdownOf, SECTIONS } from "./pages";
import { search, sectionsOf } from "./sections";

const PAGE = "# Jobs\n\nRun on [a cluster](x.md#slurm).\n\n```sh\n# no heading\n```\n\n## Cluster `login`\n\nIt asks.";

test("a comment in a code block starts no section, and a link's address is not searched", () => {
  const sections = sectionsOf("jobs.md", PAGE);
  expect(sections.map(({ heading, text }) => [heading, text])).toEqual([
    ["Jobs", "Run on a cluster. # no heading"],
    ["Cluster login", "It asks."],
  ]);
  expect(search(sections, "slurm")).toEqual([]);
});

test("a hit has every word, and a heading counts for more", () => {
  const headings = (query: string) => search(sectionsOf("jobs.md", PAGE), query).map(({ heading }) => heading);
  expect(headings("CLUSTER")).toEqual(["Cluster login", "Jobs"]);
  expect(headings("cluster run")).toEqual(["Jobs"]);
  expect(headings("(")).toEqual([]);
});

test("the real pages are there, and link to each other", () => {
  expect(search(SECTIONS, "terminal")[0]?.page).toBe("terminal.md");
  expect(markdownOf("README.md")).toContain("](#window.md)");
});
