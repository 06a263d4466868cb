// @vitest-environment happy-dom
// Which HTML is only a table.
import { expect, test } from "vitest";
import { readPlainTable } from "./plainTable";

const frame = (value: string) =>
  `<div><table class="dataframe"><thead><tr><th colspan="2">a</th></tr></thead><tbody><tr><th>0</th><td>${value}</td></tr></tbody></table><p>1 row</p></div>`;

test("a data frame becomes text, as written", () => {
  expect(readPlainTable(frame("&lt;b&gt;00420"))).toMatchObject({
    head: [[{ text: "a", colSpan: 2 }]],
    body: [
      [
        { text: "0", header: true },
        { text: "<b>00420", header: false },
      ],
    ],
    note: "1 row",
  });
});

test.each([frame("<b>1</b>"), frame("1") + frame("2"), '<table style="color: red"></table>', "<p>text</p>"])(
  "%j is left to the isolated frame",
  (html) => expect(readPlainTable(html)).toBeNull(),
);
