// Going from match to match, and replacing them. A replacement is a step that can be undone.
import { codeOf } from "@/entities/notebook/edits";
import { entriesIn, findEntry, indexOfEntry, PROMPT, setSelection, useSelection } from "@/entities/notebook/store";
import { rewriting } from "../arranging";
import { arrange } from "../changes";
import { matchesIn, replaceMatches } from "./matching";
import { hitsIn, updateFind, useFind, type Hit, type Place } from "./store";

function allHits(sessionId: string): Hit[] {
  const { pattern, query } = useFind.of(sessionId);
  return hitsIn(entriesIn(sessionId), pattern, query);
}

/** A search goes on from the current match, unless another cell has been selected since. */
function startOf(sessionId: string): Place | null {
  const { current } = useFind.of(sessionId);
  const { id } = useSelection.of(sessionId);
  return id !== null && id !== current?.entryId && findEntry(sessionId, id) ? { entryId: id, from: -1 } : current;
}

/** With a `direction` of 0, a match at the starting place itself counts. The search wraps around. */
export function goToMatch(sessionId: string, direction: -1 | 0 | 1, start = startOf(sessionId)) {
  const hits = allHits(sessionId);
  const startIndex = indexOfEntry(sessionId, start?.entryId);
  const distance = (hit: Hit) => hit.entryIndex - startIndex || hit.from - (start?.from ?? -1);
  const hit =
    direction < 0
      ? (hits.findLast((other) => distance(other) < 0) ?? hits.at(-1))
      : (hits.find((other) => distance(other) >= direction) ?? hits[0]);
  updateFind(sessionId, { current: hit ? { entryId: hit.entryId, from: hit.from } : null });
  // The selected cell is drawn wherever it is, so its match can be scrolled to.
  if (hit) setSelection(sessionId, { id: hit.entryId, keepsFocus: true });
}

export async function replaceCurrent(sessionId: string) {
  const { current, pattern, query, replacement } = useFind.of(sessionId);
  const entry = findEntry(sessionId, current?.entryId);
  if (!pattern) return;
  const code = entry ? codeOf(entry) : "";
  const match = matchesIn(code, pattern, query).find(({ from }) => from === current?.from);
  if (!entry || !match) return goToMatch(sessionId, 0);
  const replaced = replaceMatches(code, [match], query, replacement);
  await arrange(sessionId, [rewriting(entry, replaced)]);
  goToMatch(sessionId, 0, { entryId: entry.entry_id, from: match.to + replaced.length - code.length });
}

/** Returns how many matches were replaced. */
export async function replaceAll(sessionId: string): Promise<number> {
  const { pattern, query, replacement } = useFind.of(sessionId);
  if (!pattern) return 0;
  const found = entriesIn(sessionId)
    .map((entry) => ({ entry, matches: matchesIn(codeOf(entry), pattern, query) }))
    .filter(({ matches }) => matches.length > 0);
  const changes = found.map(({ entry, matches }) =>
    rewriting(entry, replaceMatches(codeOf(entry), matches, query, replacement)),
  );
  await arrange(sessionId, changes);
  updateFind(sessionId, { current: null });
  return found.reduce((count, { matches }) => count + matches.length, 0);
}

export function closeFind(sessionId: string) {
  updateFind(sessionId, { opening: null, current: null });
  const { id, caret } = useSelection.of(sessionId);
  // A new selection takes the focus back.
  const entry = findEntry(sessionId, id);
  setSelection(sessionId, entry ? { id, caret: caret && { at: "end" } } : { id: PROMPT, caret: { at: "end" } });
}
