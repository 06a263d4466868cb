// What a tab shows. It is mounted when the tab first comes to the front, and stays mounted behind others.
import type { IDockviewPanelProps } from "dockview-react";
import { useCallback, useMemo, useState, useSyncExternalStore } from "react";
import { useOpenId } from "@/entities/session/store";
import { ErrorBoundary } from "@/shared/design/ErrorBoundary";
import { closeTab, useDocuments } from "@/shared/navigation/documents";
import { PaneContext } from "@/shared/navigation/pane";
import { rememberFocus } from "./focusing";
import { kindOf } from "./kinds";
import { useTabTitle } from "./TabHeader";

export function TabPane({ api }: IDockviewPanelProps) {
  const { id } = api;
  const subscribe = useCallback(
    (onChange: () => void) => {
      const listener = api.onDidVisibilityChange(onChange);
      return () => listener.dispose();
    },
    [api],
  );
  const isVisible = useSyncExternalStore(subscribe, () => api.isVisible);
  const [wasShown, setWasShown] = useState(false);
  if (isVisible && !wasShown) setWasShown(true);

  const document = useDocuments(({ tabs }) => tabs[id]);
  const isActive = useDocuments(({ activeId }) => activeId === id);
  const title = useTabTitle(document);
  const openId = useOpenId();
  const pane = useMemo(() => ({ id, isVisible, isActive, close: () => closeTab(id) }), [id, isVisible, isActive]);
  const content = useMemo(() => {
    if (!document) return null;
    const { Pane } = kindOf(document);
    return <Pane {...document} />;
  }, [document]);
  if (!document || !wasShown) return null;

  const activate = () => api.isActive || api.setActive();
  return (
    <div
      className="pane panel"
      role="group"
      aria-label={title}
      data-tab={id}
      data-kind={document.kind}
      tabIndex={-1}
      inert={!isVisible}
      onPointerDownCapture={activate}
      onFocus={({ currentTarget, target }) => rememberFocus(currentTarget, target)}
    >
      <PaneContext value={pane}>
        <ErrorBoundary key={kindOf(document).followsSession ? openId : null} resetKey={document}>
          {content}
        </ErrorBoundary>
      </PaneContext>
    </div>
  );
}
