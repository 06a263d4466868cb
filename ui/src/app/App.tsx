// The window: sessions, conversation and notebook, and what floats over them.
import { X } from "lucide-react";
import { Overlays } from "../commands/Overlays";
import { Conversation } from "../conversation/Conversation";
import { Boundary } from "../design/Boundary";
import { Callout } from "../design/Callout";
import { IconButton } from "../design/IconButton";
import { Logo } from "../design/Logo";
import { DropZone } from "../drops/DropZone";
import { ExportDialogs } from "../exchange/ExportDialogs";
import { Files } from "../files/Files";
import { LoginDialog } from "../jobs/LoginDialog";
import { Spoken } from "../notifications/Spoken";
import { Rescue } from "../rescue/Rescue";
import { Sidebar } from "../sessions/Sidebar";
import { useOpenId } from "../sessions/store";
import { useSettingsState } from "../settings/store";
import { ConfirmClear } from "../sleep/ConfirmClear";
import { Quitting } from "../sleep/Quitting";
import { drawnOnDemand } from "../state/drawnOnDemand";
import { dismiss, useNotices } from "../state/notices";
import "./app.css";
import { Panes } from "./Panes";
import { useStart } from "./start";
import { strings } from "./strings";
import { Workbench } from "./Workbench";

const SettingsDialog = drawnOnDemand(async () => (await import("../settings/SettingsDialog")).SettingsDialog);
const Settings = () => useSettingsState(({ page }) => page !== null) && <SettingsDialog />;

const FLOATING = [Overlays, Settings, LoginDialog, ExportDialogs, Rescue, DropZone, ConfirmClear, Quitting];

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
