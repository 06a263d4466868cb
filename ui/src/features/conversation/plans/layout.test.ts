// A plan's text around its steps.
import { expect, test } from "vitest";
import { aroundSteps } from "./layout";

test.each([
  ["Fit it so:\n\n1. Load\n2. Fit\n\nRisk: few rows.", ["Load", "Fit"], ["Fit it so:", "", "Risk: few rows."]],
  ["- note\n\n1. Load\n   - units\n\nThen\n\n2) Fit", ["Load\n   - units", "Fit"], ["- note", "Then", ""]],
  ["So:\n### 1. Load\n- Load it\n\n### 2. Fit\n- OLS", ["Load", "Fit"], ["So:", "- Load it", "- OLS"]],
  ["**1. Load**\nRead it.\n\n**Step 2:**\nFit", ["Load", "Fit"], ["", "Read it.", ""]],
  ["Just fit it.", ["Just fit it."], []],
  ["1. Load", ["Other"], ["1. Load"]],
])("%j", (text, steps, around) => {
  expect(
    aroundSteps(
      text,
      steps.map((text) => ({ text, done: false })),
    ),
  ).toEqual(around);
});
