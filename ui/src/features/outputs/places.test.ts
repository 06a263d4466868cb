// Which parts of a traceback lead somewhere.
import { expect, test } from "vitest";
import { placesIn } from "./places";

test.each([
  ['  File "/lab/src/my 50%#.py", line 4, in load', [{ path: "src/my 50%#.py", line: 4 }]],
  ['  File "<cell 12>", line 2, in <module>', [{ revision: 12, line: 2 }]],
  ['  File "../tidy.py", line 1', [{ path: "tidy.py", line: 1 }]],
  ["Traceback at <cell 3>:1: f(1:2)", [{ revision: 3, line: 1 }]],
  ['  2. stop("at 3 at a:1") at /lab/R/fit.R:7', [{ path: "R/fit.R", line: 7 }]],
  ["/lab/tidy.py:9", [{ path: "tidy.py", line: 9 }]],
  ['  File "/laboratory/a.py", line 1\n  File "/lab/../b.py", line 1\n  File "<string>", line 1', []],
  ['  File "pandas/_libs/index.pyx", line 172, in get_loc', []],
])("%j", (text, places) => {
  expect(placesIn(text, "/lab", "notes").map(({ place }) => place)).toEqual(places);
});

test("a path on Windows", () => {
  const [found] = placesIn(String.raw`  File "C:\lab\src\a.py", line 3`, String.raw`\\?\C:\lab`, "");
  expect(found?.place).toEqual({ path: "src/a.py", line: 3 });
});
