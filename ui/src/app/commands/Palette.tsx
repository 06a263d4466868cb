// The command palette: commands, and tabs and sessions by name.
import { useState } from "react";
import { pathOf } from "@/entities/file/openFile";
import { useSessions } from "@/entities/session/store";
import { titleOf } from "@/entities/session/title";
import { goToSession } from "@/features/sessions/goToSession";
import type { Session } from "@/shared/api/bindings";
import { Finder, type Option } from "@/shared/design/Finder";
import { findTab, useDocuments } from "@/shared/navigation/documents";
import { closeOverlay, showOverlay } from "@/shared/navigation/overlays";
import { selectTab } from "../dock/actions";
import { kindOf } from "../dock/kinds";
import { runCommand } from "./connect";
import { commands } from "./list";
import { formatShortcut } from "./shortcuts";
import { strings } from "./strings";

const MAX_SESSIONS = 20;

const normalise = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Null unless the label has every word. Lower is better: an exact match, a prefix, word prefixes, any other match. */
function rank(label: string, query: string): number | null {
  const text = normalise(label);
  const typed = normalise(query).trim();
  const words = typed.split(/\s+/);
  if (!words.every((word) => text.includes(word))) return null;
  if (text.startsWith(typed)) return text.replace("…", "") === typed ? 0 : 1;
  return words.every((word) => ` ${text}`.includes(` ${word}`)) ? 2 : 3;
}

function row(key: string, label: string, aside: string | undefined, onChoose: () => void) {
  const content = (
    <>
      <span className="truncate">{label}</span>
      {aside && <kbd>{aside}</kbd>}
    </>
  );
  return { key, label, content, onChoose };
}

export function Palette() {
  const [query, setQuery] = useState("");
  const sessions = useSessions((state) => state.sessions);
  const offered = commands()
    .filter(({ id, enabled }) => enabled && id !== "palette")
    .map((command) =>
      row(command.id, command.label, command.shortcuts[0] && formatShortcut(command.shortcuts[0]), () =>
        runCommand(command),
      ),
    );
  const open = Object.entries(useDocuments((state) => state.tabs))
    .filter(([, document]) => pathOf(document) !== undefined)
    .map(([id, document]) => row(id, kindOf(document).title(document), strings.tab, () => selectTab(id)));
  const isListedAsTab = ({ session_id, notebook_path }: Session) =>
    notebook_path !== null && findTab((tab) => tab.kind === "notebook" && tab.sessionId === session_id) !== undefined;
  const named = sessions
    .filter((session) => rank(titleOf(session), query) !== null && !isListedAsTab(session))
    .slice(0, MAX_SESSIONS)
    .map((session) => row(session.session_id, titleOf(session), strings.session, () => goToSession(session)));
  const options: Option[] = [...offered, ...open, ...named]
    .flatMap((option) => {
      const score = rank(option.label, query);
      return score === null ? [] : [{ option, score }];
    })
    .toSorted((a, b) => a.score - b.score)
    .map(({ option }) => option);
  const typed = query.trim();
  if (typed) options.push(row("search-for", strings.searchFor(typed), undefined, () => showOverlay("search", typed)));
  return (
    <Finder
      title={strings.paletteTitle}
      hint={strings.paletteHint}
      query={query}
      options={options}
      onQuery={setQuery}
      onClose={() => closeOverlay("palette")}
    />
  );
}
