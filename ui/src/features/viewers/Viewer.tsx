// Shows any file of the workspace, in the viewer that suits it.
import { useMemo, useState, type ComponentType, type ReactNode } from "react";
import { hasDraft } from "@/entities/file/drafts";
import { ErrorBoundary } from "@/shared/design/ErrorBoundary";
import { SegmentedControl } from "@/shared/design/SegmentedControl";
import type { EditRequest } from "@/shared/navigation/documents";
import { useRevision } from "./changes";
import type { ViewProps } from "./contents";
import { HtmlView, MarkdownView } from "./Documents";
import { ImageView } from "./image/ImageView";
import { JsonView } from "./json/JsonView";
import { kindsOf, type Kind } from "./kinds";
import { lazyViewer } from "./lazyViewer";
import { SequenceView } from "./sequences/SequenceView";
import { strings } from "./strings";
import { TableView } from "./table/TableView";
import "./viewers.css";
import { ToolSlot } from "./ViewerTools";

const VIEWS: Record<Kind, ComponentType<ViewProps>> = {
  table: TableView,
  image: ImageView,
  markdown: MarkdownView,
  html: HtmlView,
  json: JsonView,
  sequences: SequenceView,
  text: lazyViewer(async () => (await import("./text/TextView")).TextView),
  pdf: lazyViewer(async () => (await import("./pdf/PdfView")).PdfView),
  structure: lazyViewer(async () => (await import("./structure/StructureView")).StructureView),
  molecules: lazyViewer(async () => (await import("./molecules/MoleculeView")).MoleculeView),
};

interface Props {
  sessionId: string;
  path: string;
  /** A stored version, which cannot be edited. By default, the file as it is. */
  version?: number | null;
  /** Switches to the editor. */
  edit?: EditRequest;
  /** Buttons for the end of its bar. */
  actions?: ReactNode;
}

/** It fills its parent, which must have a height. */
export function Viewer({ sessionId, path, version, ...rest }: Props) {
  const file = { sessionId, path, version: version ?? undefined };
  return <FileViewer key={JSON.stringify(file)} {...file} {...rest} />;
}

function FileViewer({ sessionId, path, version, edit, actions }: Props & { version?: number }) {
  const revision = useRevision(sessionId, path, version === undefined);
  const source = useMemo(() => ({ sessionId, path, version, revision }), [sessionId, path, version, revision]);
  const kinds = kindsOf(path);
  const [kind, setKind] = useState<Kind>(() => (edit || hasDraft(source) ? "text" : kinds[0]));
  const [lastEdit, setLastEdit] = useState(edit);
  if (edit !== lastEdit) {
    setLastEdit(edit);
    if (edit) setKind("text");
  }
  const [slot, setSlot] = useState<HTMLElement | null>(null);
  const View = VIEWS[kind];
  return (
    <div className="viewer" data-kind={kind}>
      <div className="viewer-bar">
        <div ref={setSlot} className="viewer-tools" />
        {kinds.length > 1 && (
          <SegmentedControl
            label={strings.showAs}
            options={kinds}
            names={strings.kinds}
            value={kind}
            onChange={setKind}
          />
        )}
        {actions}
      </div>
      <ToolSlot value={slot}>
        <ErrorBoundary key={kind} resetKey={revision}>
          <View source={source} edit={edit} />
        </ErrorBoundary>
      </ToolSlot>
    </div>
  );
}
