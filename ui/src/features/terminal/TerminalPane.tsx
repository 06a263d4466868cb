// A terminal in its tab.
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { useOpenId, useSessions } from "@/entities/session/store";
import { workspaceKey } from "@/entities/session/workspaces";
import { Callout } from "@/shared/design/Callout";
import { usePane } from "@/shared/navigation/pane";
import { strings } from "./strings";
import "./terminal.css";
import { openTerminals } from "./terminals";
import { TerminalView, useTerminalSettings } from "./view";

function viewOf(id: string): TerminalView {
  const view = openTerminals.get(id) ?? new TerminalView(workspaceKey(useSessions.getState().openId));
  openTerminals.set(id, view);
  return view;
}

export function TerminalPane({ id = "" }: { id?: string }) {
  const [view] = useState(() => viewOf(id));
  const { notes, exitCode, failure } = view.useState();
  const isSpoken = useTerminalSettings(({ screenReader }) => screenReader === true);
  const sessionId = useOpenId();
  const frame = useRef<HTMLDivElement>(null);
  const close = useEffectEvent(usePane().close);

  useLayoutEffect(() => {
    if (!frame.current) return;
    const unmount = view.mount(frame.current);
    return () => unmount();
  }, [view]);

  useEffect(() => {
    if (!view.hasStarted && sessionId !== null) void view.start(sessionId);
  }, [view, sessionId]);

  useEffect(() => {
    if (exitCode === 0) close();
  }, [exitCode]);

  function restart() {
    if (sessionId !== null) void view.start(sessionId);
    view.focus();
  }

  const ending = failure ?? (exitCode ? strings.ended(exitCode) : undefined);
  const again = (
    <button className="button small" onClick={restart}>
      {strings.restart}
    </button>
  );
  return (
    <div className="terminal-pane">
      {notes.map((note) => (
        <Callout key={note} tone="warning">
          {note}
        </Callout>
      ))}
      <div ref={frame} className="terminal-frame" />
      {ending !== undefined && (
        <Callout tone={failure === undefined ? "info" : "error"} action={again}>
          {ending}
        </Callout>
      )}
      <p className="spoken" role="status">
        {isSpoken ? strings.screenReaderOn : strings.screenReaderOff}
      </p>
    </div>
  );
}
