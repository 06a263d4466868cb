// What counts as a heading.
import { expect, test } from "vitest";
import { headingsIn } from "./headings";

const outline = (markdown: string) => headingsIn(markdown).map(({ level, text }) => `${level} ${text}`);

test("all three ways to write a heading count, without their marks", () => {
  const markdown = "Growth\r\n===\r\n## The **fit** of [k_m](#k) {#fit}\n<h3 id='a'>Residuals</h3>\n#hashtag";
  expect(outline(markdown)).toEqual(["1 Growth", "2 The fit of k_m", "3 Residuals"]);
});

test("code, comments and front matter have no headings", () => {
  expect(outline("---\ntitle: A\n---\n```r\n# load\n```\n<!--\n# old\n-->\n# Real\n~~~\n# open")).toEqual(["1 Real"]);
});
