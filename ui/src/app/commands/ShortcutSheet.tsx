// The sheet that lists every key.
import { Fragment } from "react";
import { notebookKeys } from "@/features/notebook/keys";
import { Dialog } from "@/shared/design/Dialog";
import { closeOverlay } from "@/shared/navigation/overlays";
import "./commands.css";
import { commands } from "./list";
import { formatShortcut, IS_MAC } from "./shortcuts";
import { strings } from "./strings";

interface Row {
  keys: string[];
  label: string;
}

export function ShortcutSheet() {
  const anywhere = commands().map(({ label, shortcuts }) => ({ label: label.replace("…", ""), keys: shortcuts }));
  const question = [
    { label: strings.send, keys: ["Enter"] },
    { label: strings.newLine, keys: ["Shift+Enter"] },
    { label: strings.mention, keys: ["@"] },
  ];
  const scratch = [
    { label: strings.runInConsole, keys: ["Mod+Enter"] },
    { label: strings.recall, keys: ["↑", "↓"] },
    { label: strings.helpAtCursor, keys: ["Mod+I", "Shift+F1"] },
  ];
  const terminal = [
    { label: strings.roles.copy, keys: [IS_MAC ? "Mod+C" : "Mod+Shift+C"] },
    { label: strings.roles.paste, keys: [IS_MAC ? "Mod+V" : "Mod+Shift+V"] },
    { label: strings.screenReaderMode, keys: ["Mod+Shift+Y"] },
  ];
  const notebook = notebookKeys().map((row) => ({ ...row, keys: row.keys.map((key) => key.replace("Ctrl", "Mod")) }));
  return (
    <Dialog title={strings.shortcuts} className="shortcuts" onClose={() => closeOverlay("shortcuts")}>
      <div className="shortcut-columns" tabIndex={0} role="group" aria-label={strings.shortcuts}>
        <div>
          <Keys title={strings.anywhere} rows={anywhere.filter(({ keys }) => keys.length > 0)} />
          <Keys title={strings.inConversation} rows={question} />
          <Keys title={strings.inConsole} rows={scratch} />
          <Keys title={strings.inTerminal} rows={terminal} />
        </div>
        <div>
          <Keys title={strings.inNotebook} rows={notebook} />
          <p className="hint">{strings.notebookHint}</p>
        </div>
      </div>
    </Dialog>
  );
}

function Keys({ title, rows }: { title: string; rows: Row[] }) {
  return (
    <>
      <h3 className="eyebrow">{title}</h3>
      <dl>
        {rows.map(({ label, keys }) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>
              {keys.map((key, index) => (
                <Fragment key={key}>
                  {index > 0 && ` ${strings.or} `}
                  <kbd>{formatShortcut(key)}</kbd>
                </Fragment>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}
