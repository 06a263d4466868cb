// Finds the files and cells that a traceback names, in Python's, IPython's and R's words.
import { workspacePath } from "@/shared/markdown/workspacePath";
import { inWorkspace, isAbsolute } from "./folders";

export type Place = { line: number } & ({ path: string } | { revision: number });

const PLACE = new RegExp(
  [
    /(?<=^ *(?:\| +)?File )"(?<quoted>[^"\n]+)", line (?<quotedLine>\d+)/,
    // R's code may itself hold " at ", so the last one that fits counts.
    /(?<=^(?:Traceback| +\d+\. .{1,300}) at )(?<bare>(?:(?! at ).)+?):(?<bareLine>\d+)(?=: |$)/,
    // IPython colours the path and the line as one piece, which is then searched by itself.
    /(?<=^(?:File )?)(?<whole>(?:[A-Za-z]:)?[\\/].+?\.(?:py|[rR])):(?<wholeLine>\d+)/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gm",
);

/** `folder` is the workspace folder that relative paths start from. */
function placeOf(name: string, line: number, workspace: string, folder: string): Place | null {
  const revision = /^<cell (\d+)>$/.exec(name)?.[1];
  if (revision !== undefined) return { revision: Number(revision), line };
  const absolute = isAbsolute(name);
  // Compiled libraries name their sources by relative paths too, but those do not end like this.
  if (!absolute && !/\.(?:py|r)$/i.test(name)) return null;
  const relative = absolute ? inWorkspace(workspace, name) : name;
  const path = relative && workspacePath(encodeURIComponent(relative), absolute ? "" : folder);
  return path ? { path, line } : null;
}

/** Each place in the workspace or the session, with the range of the text that names it. */
export function placesIn(text: string, workspace: string, folder: string) {
  return [...text.matchAll(PLACE)].flatMap(({ 0: words, index, groups = {} }) => {
    const name = groups.quoted ?? groups.bare ?? groups.whole ?? "";
    const place = placeOf(name, Number(groups.quotedLine ?? groups.bareLine ?? groups.wholeLine), workspace, folder);
    return place ? [{ place, start: index, end: index + words.length }] : [];
  });
}
