// What is left out of a traceback, and what is underlined in it.
import { expect, test } from "vitest";
import { coloured, countLibraryFrames, withoutLibraryFrames } from "./traceback";

const OWN = ['  File "<cell 2>", line 1, in <module>', "    load()", '  File "/lab/tidy.py", line 4, in load'];
const LIBRARY = [
  '  File "/env/lib/python3.12/site-packages/pandas/core/frame.py", line 9, in __getitem__',
  "    at = find(key)",
  "         ^^^^^^^^^",
  String.raw`  File "C:\Python312\Lib\json\decoder.py", line 3, in decode`,
  '  File "pandas/_libs/index.pyx", line 172, in get_loc',
];

test("only the frames in libraries are left out", () => {
  const text = [...OWN, ...LIBRARY, "KeyError: 'mass'"].join("\n");
  expect(countLibraryFrames(text)).toBe(3);
  expect(withoutLibraryFrames(text)).toBe([...OWN, "KeyError: 'mass'"].join("\n"));
});

test("carets become an underline, unless they point past the line", () => {
  expect(coloured("", "    y = a / b\n        ~~^~~")).toBe("    y = \x1b[31;4ma / b\x1b[0m");
  expect(coloured("", "    y = a +\n           ^")).toContain("           ^");
});
