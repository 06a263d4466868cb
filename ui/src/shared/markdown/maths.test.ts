// Which dollars are maths.
import { expect, test } from "vitest";
import { normaliseMaths } from "./maths";

test.each([
  "It costs $5 to $10.",
  "Between $5 and $10, or US$20.",
  "Use `df$col` and `df$other`.",
  "Compare df$a with df$b.",
  "```r\ndf$a + $x$\n```",
  "```r\nstill $x$ streaming",
  "As in \\[1\\].",
])("leaves %j alone", (text) => expect(normaliseMaths(text)).toBe(text));

test.each([
  ["$x^2$", "$$x^2$$"],
  ["so \\(a+b\\) holds", "so $$a+b$$ holds"],
  ["mol L$^{-1}$", "mol L$$^{-1}$$"],
  ["12.3$\\pm$0.4", "12.3$$\\pm$$0.4"],
  ["\\[ E = mc^2 \\]", "$$\nE = mc^2\n$$"],
  ["\\begin{align}\na &= b\n\\end{align}", "$$\n\\begin{align}\na &= b\n\\end{align}\n$$"],
  ["$5 buys $x$", "$5 buys $$x$$"],
])("typesets %j", (text, rewritten) => expect(normaliseMaths(text)).toBe(rewritten));
