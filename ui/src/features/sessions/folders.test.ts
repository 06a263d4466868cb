// How sessions are gathered by their folder.
import { expect, test } from "vitest";
import { entriesOf } from "./folders";

const session = (session_id: string, created_at: number, workspace: string, in_place: boolean, file?: string) => ({
  session_id,
  created_at,
  workspace,
  in_place,
  forked_from: null,
  notebook_path: file ? `${workspace}/${file}` : null,
});

test("a folder is one entry, at the place of its newest session, with its notebooks first", () => {
  const entries = entriesOf([
    session("talk", 6, "/repo", true),
    session("question", 5, "/data/question", false),
    session("ten", 4, "/repo", true, "10.ipynb"),
    session("two", 3, "/repo", true, "2.ipynb"),
    session("added", 2, "/data/upload", true, "a.ipynb"),
    session("upload", 1, "/data/upload", false),
  ]);
  const names = entries.map((entry) =>
    "folder" in entry ? entry.members.map((member) => member.session.session_id) : entry.session.session_id,
  );
  expect(names).toEqual([["two", "ten", "talk"], "question", ["added", "upload"]]);
});
