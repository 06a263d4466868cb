// A file's versions, and what can be done with the chosen one.
import { Eye, Undo2 } from "lucide-react";
import { useCallback, useState } from "react";
import { openFile } from "@/entities/file/openFile";
import { refreshSoon } from "@/entities/file/store";
import { useSettingsState } from "@/entities/settings/store";
import { call } from "@/shared/api/backend";
import type { Artifact } from "@/shared/api/bindings";
import { everyItem } from "@/shared/api/pages";
import { Callout } from "@/shared/design/Callout";
import { formatBytes, formatDateTime } from "@/shared/design/quantities";
import { useAction } from "@/shared/forms/useAction";
import { useFetched } from "@/shared/forms/useFetched";
import { ReproductionBadge } from "../reproduce/Badge";
import { Reproduce } from "../reproduce/Reproduce";
import { Changes } from "./Changes";
import "./history.css";
import { LineageView } from "./LineageView";
import { isMissing } from "./presence";
import { useWritten } from "./store";
import { strings } from "./strings";

const PAGE_SIZE = 100;

export function FileHistory({ sessionId, path, version }: { sessionId: string; path: string; version?: number }) {
  const newest = useWritten((written) => written.newest.get(path));
  const read = useCallback(async () => {
    const all = everyItem((page) => call("list_artifacts", { session_id: sessionId, path, order: "newest", ...page }));
    return { versions: await all, gone: await isMissing(sessionId, path) };
  }, [sessionId, path]);
  const { busy, start, outcome } = useAction();
  // The settings can prune versions.
  const inSettings = useSettingsState(({ page }) => page !== null);
  const { value, failure } = useFetched(read, `${newest} ${busy} ${inSettings}`);
  const chosen = value?.versions.find((artifact) => artifact.version === version) ?? value?.versions[0];

  async function restore({ version }: Artifact) {
    const back = await call("restore_artifact", { session_id: sessionId, path, version });
    refreshSoon();
    openFile(path, { view: "history" });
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
  const [shown, setShown] = useState(PAGE_SIZE);
  return (
    <div className="versions" role="group" aria-label={strings.versions}>
      {versions.slice(0, shown).map((artifact, index) => (
        <button
          key={artifact.version}
          className="version"
          aria-pressed={artifact === chosen}
          onClick={() => openFile(artifact.path, { view: "history", version: artifact.version })}
        >
          <strong>{strings.short(artifact.version)}</strong>
          <span className="truncate">
            {artifact.provenance ? strings.provenances[artifact.provenance.kind] : strings.sources[artifact.source]}
          </span>
          {index === 0 && <span className="tag">{strings.latest}</span>}
          {!artifact.is_kept && <span className="tag interrupted">{strings.noCopy}</span>}
          <ReproductionBadge artifact={artifact} />
          <span className="spacer" />
          <small>{formatDateTime(artifact.created_at)}</small>
          <small className="size">{formatBytes(artifact.size)}</small>
        </button>
      ))}
      {versions.length > shown && (
        <button className="version" onClick={() => setShown(shown + PAGE_SIZE)}>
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
  const others = versions.filter((artifact) => artifact !== chosen && artifact.is_kept);
  const other = others.find((artifact) => String(artifact.version) === against);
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
            {others.map((artifact) => (
              <option key={artifact.version} value={artifact.version}>
                {strings.against(artifact.version)}
              </option>
            ))}
          </select>
        )}
        <button
          className="button small"
          disabled={!is_kept}
          onClick={() => openFile(chosen.path, { view: "content", version })}
        >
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
