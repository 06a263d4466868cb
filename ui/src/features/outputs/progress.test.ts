// Which text is drawn as a bar.
import { expect, test } from "vitest";
import { readBars } from "./progress";

test.each([
  ["Fit:  45%|████▌     | 9/20 [00:01<00:02]", [{ label: "Fit", percent: 45, detail: "9/20 [00:01<00:02]" }]],
  ["100%|##########| 3/3", [{ label: "", percent: 100, detail: "3/3" }]],
  ["  |=====     |  50%", [{ label: "", percent: 50, detail: "" }]],
  ["yield 45%|high|", null],
  ["100%|##########| 3/3\nWarning: did not converge", null],
  ["", null],
])("%s", (text, bars) => expect(readBars(text)).toEqual(bars));
