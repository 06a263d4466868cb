// A tab's label: its icon, title and mark, and its menu.
import type { IDockviewPanelHeaderProps } from "dockview-react";
import { Columns2, FileText, FolderTree, Maximize2, Rows2, Save, TriangleAlert, X } from "lucide-react";
import { useEffect, useRef, useState, type MouseEvent } from "react";
import { openFile, pathOf } from "@/entities/file/openFile";
import { folderOf, nameOf } from "@/entities/file/paths";
import { revealInTree } from "@/entities/file/store";
import { saveNotebookAs } from "@/entities/session/notebookFiles";
import { useSessions } from "@/entities/session/store";
import { MenuItem, useContextMenu } from "@/shared/design/Menu";
import { closeTab, useDocuments, type PaneDocument } from "@/shared/navigation/documents";
import { runInBackground } from "@/shared/state/notices";
import { showSidebar } from "../layout";
import { canSplit, closeOthers, selectTab, splitTab, toggleMaximised } from "./actions";
import { kindOf } from "./kinds";
import type { TabStatus } from "./status";
import { strings } from "./strings";

const MIDDLE_BUTTON = 1;

/** A notebook's title follows its session. */
export const useTabTitle = (document: PaneDocument | undefined) =>
  useSessions(() => (document ? kindOf(document).title(document) : ""));

export function TabHeader({ api }: IDockviewPanelHeaderProps) {
  const document = useDocuments(({ tabs }) => tabs[api.id]);
  return document && <Label api={api} document={document} />;
}

const useNoStatus = (): TabStatus => "saved";

/** Dockview scrolls to a tab only as it comes to the front, and not when its title arrives or its split narrows. */
function keepInView(label: HTMLElement) {
  const tab = label.closest(".dv-tab");
  const row = label.closest(".dv-tabs-container");
  if (!tab || !row) return;
  const observer = new ResizeObserver(() => {
    if (!tab.classList.contains("dv-active-tab")) return;
    const box = tab.getBoundingClientRect();
    const view = row.getBoundingClientRect();
    row.scrollLeft += Math.min(box.left - view.left, Math.max(0, box.right - view.right));
  });
  observer.observe(tab);
  observer.observe(row);
  return observer;
}

function Label({ api, document }: Pick<IDockviewPanelHeaderProps, "api"> & { document: PaneDocument }) {
  const { id } = api;
  // A tab never changes its kind.
  const [{ Icon, useStatus = useNoStatus }] = useState(kindOf(document));
  const status = useStatus(document);
  const title = useTabTitle(document);
  const path = useSessions(() => pathOf(document));
  const hasNamesake = useDocuments(({ tabs }) =>
    Object.values(tabs).some((tab) => {
      const other = pathOf(tab);
      return path !== undefined && other !== undefined && other !== path && nameOf(other) === nameOf(path);
    }),
  );
  const isTextOfNotebook = useDocuments(
    ({ tabs }) =>
      document.kind === "file" && Object.values(tabs).some((tab) => tab.kind === "notebook" && pathOf(tab) === path),
  );
  const label = useRef<HTMLDivElement>(null);
  const [group, setGroup] = useState(api.group);
  useEffect(() => {
    const listener = api.onDidGroupChange(() => setGroup(api.group));
    return () => listener.dispose();
  }, [api]);
  useEffect(() => {
    const observer = label.current && keepInView(label.current);
    return () => observer?.disconnect();
  }, [group]);
  const { menu, onContextMenu } = useContextMenu(strings.actions(title), () => <TabMenu id={id} document={document} />);

  const note = typeof status === "number" ? status > 0 && strings.running(status) : strings.states[status];
  const spoken = [hasNamesake ? path : title, isTextOfNotebook && strings.asText, note]
    .filter(Boolean)
    .join(strings.separator);
  useEffect(() => {
    api.setTitle(spoken);
  }, [api, spoken]);

  function close(event: MouseEvent) {
    event.stopPropagation();
    closeTab(id);
  }

  return (
    <>
      <div
        ref={label}
        className="tab"
        data-status={status}
        title={[path ?? title, note].filter(Boolean).join(strings.separator)}
        onClick={() => selectTab(id)}
        onDoubleClick={() => toggleMaximised(id)}
        onAuxClick={(event) => event.button === MIDDLE_BUTTON && close(event)}
        onContextMenu={onContextMenu}
      >
        {typeof status === "number" || status === "saved" || status === "unsaved" ? (
          <Icon {...document} />
        ) : (
          <TriangleAlert className="tab-warning" />
        )}
        <span className="truncate">{title}</span>
        {isTextOfNotebook && <small>{strings.asText}</small>}
        {hasNamesake && path !== undefined && <small className="truncate">{nameOf(folderOf(path))}</small>}
        {typeof status === "number" && status > 0 && <span className="tag">{status}</span>}
        {/* A tab may hold no button. From the keyboard, Delete closes it. Preventing the default stops a drag. */}
        <span
          className="tab-close"
          aria-hidden
          title={strings.close}
          onPointerDownCapture={(event) => event.preventDefault()}
          onClick={close}
          onDoubleClick={(event) => event.stopPropagation()}
        >
          <X />
        </span>
      </div>
      {menu}
    </>
  );
}

function TabMenu({ id, document }: { id: string; document: PaneDocument }) {
  const path = pathOf(document);
  const sessionId = document.kind === "notebook" ? document.sessionId : null;
  function showInSidebar(shown: string) {
    showSidebar();
    selectTab(id);
    runInBackground(revealInTree(shown));
  }
  return (
    <>
      <MenuItem icon={X} label={strings.close} onSelect={() => closeTab(id)} />
      <MenuItem icon={X} label={strings.closeOthers} onSelect={() => closeOthers(id)} />
      <hr />
      <MenuItem
        icon={Columns2}
        label={strings.splitRight}
        disabled={!canSplit(id)}
        onSelect={() => splitTab(id, "right")}
      />
      <MenuItem
        icon={Rows2}
        label={strings.splitDown}
        disabled={!canSplit(id)}
        onSelect={() => splitTab(id, "bottom")}
      />
      <MenuItem icon={Maximize2} label={strings.maximise} onSelect={() => toggleMaximised(id)} />
      {(path !== undefined || sessionId !== null) && <hr />}
      {path !== undefined && (
        <MenuItem icon={FolderTree} label={strings.showInSidebar} onSelect={() => showInSidebar(path)} />
      )}
      {path !== undefined && sessionId !== null && (
        <MenuItem icon={FileText} label={strings.openAsText} onSelect={() => openFile(path, { asText: true })} />
      )}
      {sessionId !== null && (
        <MenuItem icon={Save} label={strings.saveAs} onSelect={() => runInBackground(saveNotebookAs(sessionId))} />
      )}
    </>
  );
}
