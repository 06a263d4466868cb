// Native paths against the workspace's own.
import { expect, test } from "vitest";
import { relativePath, systemFolder } from "./paths";

test.each([
  ["/a/study", "/a/study/raw/x.py", "raw/x.py"],
  ["/a/study", "/a/study2/x.py", undefined],
  ["/a/study", "x.py", undefined],
  ["\\\\?\\C:\\study", "C:\\study\\raw\\x.py", "raw/x.py"],
])("in %s, %s is %s", (workspace, path, relative) => expect(relativePath(workspace, path)).toBe(relative));

test.each([
  ["/a/study/x.py", "/a/study"],
  ["/x.py", "/"],
  ["C:\\x.py", "C:\\"],
])("the folder of %s is %s", (path, folder) => expect(systemFolder(path)).toBe(folder));
