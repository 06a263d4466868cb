// The sidebar, the conversation and the tabs, side by side, at the widths that the user gave them.
import { useLayoutEffect, useRef, type ReactNode } from "react";
import { useOpenSession } from "@/entities/session/store";
import { titleOf } from "@/entities/session/title";
import { strings as sessionStrings } from "@/features/sessions/strings";
import { useHasTabs, useIsConversationShown } from "./conversationPane";
import { Divider } from "./Divider";
import { resetLayout, useLayout } from "./layout";
import { strings } from "./strings";

/** In pixels. */
const SIDEBAR = { min: 200, max: 480, step: 16 };
const DEFAULT_SIDEBAR = 232;
/** The conversation's part of the rest, in percent. */
const SPLIT = { min: 25, max: 75, step: 2 };
const DEFAULT_SPLIT = 44;

export function Panes({ children: [first, second, third] }: { children: [ReactNode, ReactNode, ReactNode] }) {
  const main = useRef<HTMLElement>(null);
  const { sidebar = DEFAULT_SIDEBAR, split = DEFAULT_SPLIT, sidebarCollapsed } = useLayout();
  const hasTabs = useHasTabs();
  const isConversationShown = useIsConversationShown();
  const title = titleOf(useOpenSession());
  const isSplit = hasTabs && isConversationShown;

  // Set on the root element, since overlays line up with the sidebar too.
  useLayoutEffect(() => {
    document.documentElement.style.setProperty("--sidebar-wanted", `${sidebar}px`);
  }, [sidebar]);

  function splitAt(x: number) {
    const box = main.current?.getBoundingClientRect();
    return box ? (100 * (x - box.left)) / box.width : split;
  }

  const columns = `minmax(min(340px, 47%), ${split}fr) 1px minmax(min(380px, 52%), ${100 - split}fr)`;
  return (
    <>
      {first}
      {sidebarCollapsed ? (
        <div className="rule" />
      ) : (
        <Divider
          label={sessionStrings.resize}
          value={sidebar}
          range={SIDEBAR}
          valueAt={Math.round}
          onMove={(to) => useLayout.setState({ sidebar: to })}
          onReset={() => resetLayout("sidebar")}
        />
      )}
      <main
        ref={main}
        className="split"
        data-conversation={isConversationShown}
        style={{ gridTemplateColumns: isSplit ? columns : "100%" }}
      >
        {!isConversationShown && <h1 className="spoken">{title}</h1>}
        {second}
        {isSplit && (
          <Divider
            label={strings.resize}
            value={split}
            range={SPLIT}
            valueAt={splitAt}
            onMove={(to) => useLayout.setState({ split: to })}
            onReset={() => resetLayout("split")}
          />
        )}
        {hasTabs && third}
      </main>
    </>
  );
}
