// Which parts of a notebook's Markdown are formulas, and which are anchors.
import { expect, test } from "vitest";
import { hasAnchor } from "./anchors";
import { definitionsIn, takeFormulas } from "./formulas";

const found = (text: string) =>
  takeFormulas(text).formulas.map(({ tex, isDisplay }) => (isDisplay ? `[${tex}]` : `(${tex})`));

test.each([
  ["so $ a_1 * b $ and $$c$$ hold", ["( a_1 * b )", "[c]"]],
  ["| $|x|$ | the $n$th |", ["(|x|)", "(n)"]],
  ["<div>$a &lt;\nb$</div>", ["(a <\nb)"]],
  ["\\begin{align}\na &= b\n\\end{align}", ["[\\begin{align}\na &= b\n\\end{align}]"]],
  ["> $$\n> a\n> $$", ["[\n a\n ]"]],
  ["\\\\(a\\\\) and \\[1\\]", ["(a)"]],
  ["From $5 to $10.\n\nOr 3$ to 4$", []],
  ["df$a and df$b give $x$", ["(x)"]],
  ["`$a$` \\$b\\$ <span>$</span>c<span>$</span>\n```\n$d$\n```", []],
])("%j", (text, formulas) => expect(found(text)).toEqual(formulas));

test("only formulas that define macros are shared", () => {
  expect(definitionsIn("$\\newcommand{\\E}{e}$ $\\E$ `$\\def\\a{b}$`")).toEqual(["\\newcommand{\\E}{e}"]);
});

test.each([
  ["## 2. The *Fit* (again)", "2.-The-Fit-(again)", true],
  ["## 2. The *Fit* (again)", "2-the-fit-again", true],
  ["Results\n---", "results", true],
  ["<a name=sec_1></a>", "sec_1", true],
  ["```python\n# Results\n```\nSee [Results](#Results).", "Results", false],
])("%j has %j: %j", (text, name, has) => expect(hasAnchor(text, name)).toBe(has));
