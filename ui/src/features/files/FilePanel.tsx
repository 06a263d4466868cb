// One file in the right pane: what it holds, or its history.
import { ArrowLeft, X } from "lucide-react";
import type { MouseEvent } from "react";
import { FileIcon } from "@/entities/file/FileIcon";
import { closeFile, goBack, turnTo, useOpened } from "@/entities/file/opened";
import { useOpenId } from "@/entities/session/store";
import { Viewer } from "@/features/viewers/Viewer";
import { Boundary } from "@/shared/design/Boundary";
import { Callout } from "@/shared/design/Callout";
import { Choice } from "@/shared/design/Choice";
import { IconButton } from "@/shared/design/IconButton";
import { FileHistory } from "./history/FileHistory";
import { strings } from "./strings";

const SIDES = ["content", "history"] as const;

export function FilePanel() {
  const sessionId = useOpenId();
  const { file, trail } = useOpened();
  if (!file || sessionId === null) return null;
  const { path, version, side } = file;
  function close({ detail }: MouseEvent) {
    closeFile();
    // A `detail` of 0 means the keyboard. Move the focus, which would otherwise be lost with the button.
    if (detail === 0) document.querySelector<HTMLElement>('.file-row[data-shown="true"] .file')?.focus();
  }
  const current = (
    <button className="button small" onClick={() => turnTo({ version: undefined })}>
      {strings.showCurrent}
    </button>
  );
  return (
    <>
      <header className="file-header">
        {trail.length > 0 && <IconButton icon={ArrowLeft} label={strings.back} onClick={goBack} />}
        <FileIcon path={path} />
        <h2 className="truncate spacer" title={path}>
          {path}
        </h2>
        <Choice
          label={strings.side}
          options={SIDES}
          names={strings.sides}
          value={side}
          onChange={(to) => turnTo({ side: to })}
        />
        <IconButton icon={X} label={strings.close} onClick={close} />
      </header>
      <Boundary key={`${side} ${path}`}>
        {side === "history" ? (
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
      </Boundary>
    </>
  );
}
