// One file in the right pane: what it holds, or its history.
import { ArrowLeft, X } from "lucide-react";
import type { MouseEvent } from "react";
import { FileIcon } from "@/entities/file/FileIcon";
import { closeFile, goBack, updateOpenFile, useOpenFile } from "@/entities/file/openFile";
import { useOpenId } from "@/entities/session/store";
import { Viewer } from "@/features/viewers/Viewer";
import { Callout } from "@/shared/design/Callout";
import { ErrorBoundary } from "@/shared/design/ErrorBoundary";
import { IconButton } from "@/shared/design/IconButton";
import { SegmentedControl } from "@/shared/design/SegmentedControl";
import { FileHistory } from "./history/FileHistory";
import { strings } from "./strings";

const TABS = ["content", "history"] as const;

export function FilePanel() {
  const sessionId = useOpenId();
  const { file, backStack } = useOpenFile();
  if (!file || sessionId === null) return null;
  const { path, version, tab } = file;
  function close({ detail }: MouseEvent) {
    closeFile();
    // A `detail` of 0 means the keyboard. Move the focus, which would otherwise be lost with the button.
    if (detail === 0) document.querySelector<HTMLElement>('.file-row[data-shown="true"] .file')?.focus();
  }
  const current = (
    <button className="button small" onClick={() => updateOpenFile({ version: undefined })}>
      {strings.showCurrent}
    </button>
  );
  return (
    <>
      <header className="file-header">
        {backStack.length > 0 && <IconButton icon={ArrowLeft} label={strings.back} onClick={goBack} />}
        <FileIcon path={path} />
        <h2 className="truncate spacer" title={path}>
          {path}
        </h2>
        <SegmentedControl
          label={strings.tab}
          options={TABS}
          names={strings.tabs}
          value={tab}
          onChange={(to) => updateOpenFile({ tab: to })}
        />
        <IconButton icon={X} label={strings.close} onClick={close} />
      </header>
      <ErrorBoundary key={`${tab} ${path}`}>
        {tab === "history" ? (
          <FileHistory sessionId={sessionId} path={path} version={version} />
        ) : (
          <div className="file-content">
            {version !== undefined && (
              <Callout tone="info" action={current}>
                {strings.storedVersion(version)}
              </Callout>
            )}
            <Viewer key={version} sessionId={sessionId} path={path} version={version} />
          </div>
        )}
      </ErrorBoundary>
    </>
  );
}
