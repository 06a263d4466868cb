// The root component: the three panes, and the dialogs and banners above them.
import { X } from "lucide-react";
import { openFile } from "@/entities/file/opened";
import { useOpenId } from "@/entities/session/store";
import { useSettingsState } from "@/entities/settings/store";
import { Conversation } from "@/features/conversation/Conversation";
import { DropZone } from "@/features/exchange/drops/DropZone";
import { ExportDialogs } from "@/features/exchange/ExportDialogs";
import { Files } from "@/features/files/Files";
import { LoginDialog } from "@/features/jobs/LoginDialog";
import { ConfirmClear } from "@/features/kernels/sleep/ConfirmClear";
import { Quitting } from "@/features/kernels/sleep/Quitting";
import { Spoken } from "@/features/sessions/notifications/Spoken";
import { Rescue } from "@/features/sessions/rescue/Rescue";
import { Sidebar } from "@/features/sessions/Sidebar";
import { InlineImage } from "@/features/viewers/image/InlineImage";
import { Boundary } from "@/shared/design/Boundary";
import { Callout } from "@/shared/design/Callout";
import { IconButton } from "@/shared/design/IconButton";
import { Logo } from "@/shared/design/Logo";
import { WorkspaceFilesContext, type WorkspaceFiles } from "@/shared/markdown/workspaceFiles";
import { drawnOnDemand } from "@/shared/state/drawnOnDemand";
import { dismiss, useNotices } from "@/shared/state/notices";
import "./app.css";
import { ConnectionBanner } from "./browser/ConnectionBanner";
import { FolderDialog } from "./browser/FolderDialog";
import { Overlays } from "./commands/Overlays";
import { Panes } from "./Panes";
import { useStart } from "./start";
import { strings } from "./strings";
import { Workbench } from "./Workbench";

const SettingsDialog = drawnOnDemand(async () => (await import("@/features/settings/SettingsDialog")).SettingsDialog);
const Settings = () => useSettingsState(({ page }) => page !== null) && <SettingsDialog />;

const FLOATING = [
  Overlays,
  Settings,
  LoginDialog,
  ExportDialogs,
  Rescue,
  DropZone,
  ConfirmClear,
  Quitting,
  FolderDialog,
  ConnectionBanner,
];

const WORKSPACE_FILES: WorkspaceFiles = { open: openFile, Image: InlineImage };

export function App() {
  const { ready, failure } = useStart();
  const openId = useOpenId();
  if (failure !== null) {
    return (
      <main className="start-failure">
        <Logo size={56} />
        <h1>{strings.failed}</h1>
        <Callout tone="error">{failure}</Callout>
      </main>
    );
  }
  if (!ready) return null;
  return (
    <WorkspaceFilesContext value={WORKSPACE_FILES}>
      <div className="app">
        <Panes>
          <Boundary about={openId}>
            <Sidebar>
              <Boundary key={openId}>{openId !== null && <Files />}</Boundary>
            </Sidebar>
          </Boundary>
          <Boundary about={openId}>
            <Conversation />
          </Boundary>
          <Boundary about={openId}>
            <Workbench />
          </Boundary>
        </Panes>
        <div className="floating">
          {FLOATING.map((Part, index) => (
            <Boundary key={index} about={openId}>
              <Part />
            </Boundary>
          ))}
        </div>
        <Notices />
        <Spoken />
      </div>
    </WorkspaceFilesContext>
  );
}

function Notices() {
  return (
    <div className="notices">
      {useNotices().messages.map((message) => (
        <Callout
          key={message}
          tone="error"
          action={<IconButton icon={X} label={strings.dismiss} onClick={() => dismiss(message)} />}
        >
          {message}
        </Callout>
      ))}
    </div>
  );
}
