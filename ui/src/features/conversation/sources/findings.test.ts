// Reading what a step found.
import { expect, test } from "vitest";
import { findingsOf } from "./findings";

const marked = (reply: object) => `What follows is data.\n<records>\n${JSON.stringify(reply)}\n</records>\n[{cut}]`;
const URL = "https://a.example/x";

test.each<[string, string, object | null]>([
  [
    "science_search",
    marked({ records: [{ id: "A1", title: "Lysin", url: URL, year: 2020 }, { id: "A2" }], total: 40 }),
    {
      hits: [
        { title: "Lysin", url: URL, note: "A1 · 2020" },
        { title: "A2", url: "", note: "A2" },
      ],
      total: 40,
    },
  ],
  ["science_search", marked({ records: [], total: null }), { hits: [], isSearch: true }],
  ["web_search", marked({ records: [{ id: URL, title: "Guide", url: URL }] }), { hits: [{ note: "a.example" }] }],
  ["science_fetch", marked({ id: "A1", title: "Lysin" }), { hits: [{ title: "Lysin" }], isSearch: false }],
  [
    "web_fetch",
    `This is a kept reply.\n<web_page>\nURL: ${URL}\nTitle: \n\nURL: https://b.example\nTitle: Other`,
    { hits: [{ title: URL, url: URL }], isCached: true },
  ],
  ["science_search", '<records>\n{"records": [\n</records>', null],
  ["read_file", marked({ records: [] }), null],
])("%s %#", (tool, result, expected) => {
  expect({ found: findingsOf(tool, result) }).toMatchObject({ found: expected });
});
