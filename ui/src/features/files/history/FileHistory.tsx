// A file's versions, and what can be done with the chosen one.
import { Eye, Undo2 } from "lucide-react";
import { useCallback, useState } from "react";
import { turnTo } from "@/entities/file/opened";
import { refreshSoon } from "@/entities/file/store";
import { useSettingsState } from "@/entities/settings/store";
import { call } from "@/shared/api/backend";
import type { Artifact } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { Callout } from "@/shared/design/Callout";
import { formatBytes, formatMoment } from "@/shared/design/quantities";
import { useFetched } from "@/shared/forms/useFetched";
import { useWork } from "@/shared/forms/useWork";
import { VerdictBadge } from "../reproduce/Badge";
import { Reproduce } from "../reproduce/Reproduce";
import { Changes } from "./Changes";
import "./history.css";
import { LineageView } from "./LineageView";
import { isGone } from "./presence";
import { useWritten } from "./store";
import { strings } from "./strings";

const AT_ONCE = 100;

export function FileHistory({ sessionId, path, version }: { sessionId: string; path: string; version?: number }) {
  const newest = useWritten((written) => written.newest.get(path));
  const read = useCallback(async () => {
    const all = everyItem((page) => call("list_artifacts", { session_id: sessionId, path, order: "newest", ...page }));
    return { versions: await all, gone: await isGone(sessionId, path) };
  }, [sessionId, path]);
  const { busy, start, outcome } = useWork();
  // The settings can prune versions.
  const inSettings = useSettingsState(({ page }) => page !== null);
  const { value, failure } = useFetched(read, `${newest} ${busy} ${inSettings}`);
  const chosen = value?.versions.find((one) => one.version === version) ?? value?.versions[0];

  async function restore({ version }: Artifact) {
    const back = await call("restore_artifact", { session_id: sessionId, path, version });
    refreshSoon();
    turnTo({ version: undefined });
    return strings.restored(version, back.version);
  }

  return (
    <div className="file-history">
      {failure}
      {outcome}
      {value && !chosen && <p className="hint">{strings.none}</p>}
      {value && chosen && (
        <>
          {value.gone && <Callout tone="warning">{strings.gone}</Callout>}
          <Versions versions={value.versions} chosen={chosen} />
          <Chosen
            key={chosen.version}
            sessionId={sessionId}
            chosen={chosen}
            versions={value.versions}
            busy={busy}
            onRestore={() => start(restore(chosen))}
          />
        </>
      )}
    </div>
  );
}

function Versions({ versions, chosen }: { versions: Artifact[]; chosen: Artifact }) {
  const [shown, setShown] = useState(AT_ONCE);
  return (
    <div className="versions" role="group" aria-label={strings.versions}>
      {versions.slice(0, shown).map((one, index) => (
        <button
          key={one.version}
          className="version"
          aria-pressed={one === chosen}
          onClick={() => turnTo({ version: one.version })}
        >
          <strong>{strings.short(one.version)}</strong>
          <span className="truncate">
            {one.provenance ? strings.provenances[one.provenance.kind] : strings.sources[one.source]}
          </span>
          {index === 0 && <span className="tag">{strings.latest}</span>}
          {!one.is_kept && <span className="tag interrupted">{strings.noCopy}</span>}
          <VerdictBadge artifact={one} />
          <span className="spacer" />
          <small>{formatMoment(one.created_at)}</small>
          <small className="size">{formatBytes(one.size)}</small>
        </button>
      ))}
      {versions.length > shown && (
        <button className="version" onClick={() => setShown(shown + AT_ONCE)}>
          {strings.older}
        </button>
      )}
    </div>
  );
}

interface ChosenProps {
  sessionId: string;
  chosen: Artifact;
  versions: Artifact[];
  busy: boolean;
  onRestore: () => void;
}

function Chosen({ sessionId, chosen, versions, busy, onRestore }: ChosenProps) {
  const [against, setAgainst] = useState("");
  const others = versions.filter((one) => one !== chosen && one.is_kept);
  const other = others.find((one) => String(one.version) === against);
  const { version, is_kept } = chosen;
  return (
    <>
      <header>
        <h3 className="spacer">{strings.version(version)}</h3>
        {is_kept && others.length > 0 && (
          <select
            className="input"
            aria-label={strings.compare}
            value={against}
            onChange={(event) => setAgainst(event.target.value)}
          >
            <option value="">{strings.compareNone}</option>
            {others.map((one) => (
              <option key={one.version} value={one.version}>
                {strings.against(one.version)}
              </option>
            ))}
          </select>
        )}
        <button className="button small" disabled={!is_kept} onClick={() => turnTo({ side: "content", version })}>
          <Eye />
          {strings.open}
        </button>
        <button className="button small" title={strings.restoreHint} disabled={!is_kept || busy} onClick={onRestore}>
          <Undo2 />
          {strings.restore}
        </button>
      </header>
      {!is_kept && <Callout tone="warning">{strings.noCopyText}</Callout>}
      {other && (
        <Changes
          key={against}
          sessionId={sessionId}
          pair={other.version < version ? [other, chosen] : [chosen, other]}
        />
      )}
      {chosen.cell_id !== null && <Reproduce sessionId={sessionId} artifact={chosen} />}
      <LineageView sessionId={sessionId} path={chosen.path} version={version} />
    </>
  );
}
