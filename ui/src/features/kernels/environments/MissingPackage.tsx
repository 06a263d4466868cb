// Offers to install the package that a cell could not import, and then to run the cell again.
import { create } from "zustand";
import { showSettings } from "@/entities/settings/store";
import { call } from "@/shared/api/backend";
import type { Cell } from "@/shared/api/bindings";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";
import { strings } from "./strings";

type Install = { state: "installing" | "installed" } | { state: "failed"; message: string };

/** By cell, so that an install is still followed after a visit to another session. */
const useInstalls = create<Record<string, Install>>(() => ({}));

interface Props {
  sessionId: string;
  cell: Cell;
  name: string;
  onRun: () => void;
}

export function MissingPackage({ sessionId, cell: { cell_id, language }, name, onRun }: Props) {
  const install = useInstalls((installs) => installs[cell_id]);

  function start() {
    const set = (to: Install) => useInstalls.setState({ [cell_id]: to });
    set({ state: "installing" });
    call("install_packages", { session_id: sessionId, language, packages: [name], ask_before_replacing: true }).then(
      () => set({ state: "installed" }),
      (error: unknown) => set({ state: "failed", message: messageOf(error) }),
    );
  }

  const button = (label: string, onClick: () => void) => (
    <button className="button small" onClick={onClick}>
      {label}
    </button>
  );
  switch (install?.state) {
    case undefined:
      return (
        <Callout tone="info" action={button(strings.install(name), start)}>
          {strings.missing(name)}
        </Callout>
      );
    case "installing":
      return <Callout tone="info">{strings.installingOne(name)}</Callout>;
    case "installed":
      return (
        <Callout tone="success" action={button(strings.runAgain, onRun)}>
          {strings.installed(name)}
        </Callout>
      );
    case "failed":
      return (
        <Callout tone="error">
          {install.message}
          <div className="callout-actions">
            {button(strings.tryAgain, start)}
            {button(strings.choose, () => showSettings("environments"))}
          </div>
        </Callout>
      );
  }
}
