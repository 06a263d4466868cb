// An xterm.js terminal and the shell behind it. Only keys and pastes write to it, and only its element shows it.
import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { create } from "zustand";
import { refreshGitMarks } from "@/entities/file/gitStatus";
import { useScheme } from "@/entities/settings/theme";
import { openInBrowser, shell as desktopShell } from "@/shared/api/backend";
import { setReasonToStay } from "@/shared/api/browser/leaving";
import { messageOf } from "@/shared/api/refusal";
import { runInBackground } from "@/shared/state/notices";
import { persistedStore } from "@/shared/state/persisted";
import { actionOf, withoutControlCharacters } from "./keys";
import { Shell } from "./shell";
import { strings } from "./strings";
import { appearance } from "./theme";

const SCROLLBACK_LINES = 10_000;
/** After any output, the files' git marks are read again this much later, and so at most this often. */
const GIT_DELAY_MS = 1500;

export const useTerminalSettings = persistedStore<boolean>("terminal");

export interface TerminalState {
  /** Why an environment is not active. */
  notes: string[];
  exitCode?: number;
  /** Why the shell could not be started, or was lost. */
  failure?: string;
}

export class TerminalView {
  readonly useState = create<TerminalState>(() => ({ notes: [] }));
  private readonly element = Object.assign(document.createElement("div"), { className: "terminal-screen" });
  private readonly fitAddon = new FitAddon();
  private readonly terminal = new Terminal({
    // For the widths of emoji.
    allowProposedApi: true,
    scrollback: SCROLLBACK_LINES,
    linkHandler: { activate: (event, url) => (event.ctrlKey || event.metaKey) && runInBackground(openInBrowser(url)) },
  });
  private readonly subscriptions = [
    useScheme.subscribe(() => this.configure()),
    useTerminalSettings.subscribe(() => this.configure()),
  ];
  private shell: Shell | undefined;
  private gitTimer: number | undefined;

  constructor(readonly workspaceKey: string) {
    const { terminal, element } = this;
    this.configure();
    terminal.loadAddon(this.fitAddon);
    terminal.loadAddon(new Unicode11Addon());
    terminal.unicode.activeVersion = "11";
    terminal.attachCustomKeyEventHandler((event) => this.passesToShell(event));
    terminal.onData((text) => this.shell?.write(text));
    // The oldest kind of mouse report. Beyond column 95 it is no longer text, which is all that the API carries.
    terminal.onBinary((report) => /^\p{ASCII}*$/u.test(report) && this.shell?.write(report));
    terminal.onWriteParsed(() => this.refreshGitMarksSoon());
    terminal.onResize(({ cols, rows }) => this.shell?.resize({ columns: cols, rows }));
    element.addEventListener("paste", (event) => this.paste(event), { capture: true });
    if (!desktopShell) {
      // Ctrl+W deletes a word in a shell, and closes the page in a browser.
      element.addEventListener("focusin", () => setReasonToStay(this, true));
      element.addEventListener("focusout", () => setReasonToStay(this, false));
    }
  }

  /** Shows it in `parent` until the returned function is called. */
  mount(parent: HTMLElement): () => void {
    parent.append(this.element);
    if (!this.terminal.element) {
      Terminal.strings.promptLabel = strings.input;
      Terminal.strings.tooMuchOutput = strings.tooMuchOutput;
      this.terminal.open(this.element);
    }
    this.fit();
    const observer = new ResizeObserver(() => this.fit());
    observer.observe(parent);
    return () => {
      observer.disconnect();
      setReasonToStay(this, false);
      this.element.remove();
    };
  }

  get hasStarted() {
    return this.shell !== undefined;
  }

  async start(sessionId: string) {
    const { terminal, useState } = this;
    if (this.hasStarted) terminal.reset();
    this.shell = new Shell();
    useState.setState({ notes: [] }, true);
    try {
      const size = { columns: terminal.cols, rows: terminal.rows };
      const exitCode = await this.shell.run(sessionId, size, {
        onOpen: (notes) => useState.setState({ notes }),
        onOutput: (bytes) => new Promise((drawn) => terminal.write(bytes, drawn)),
      });
      if (exitCode !== null) useState.setState({ exitCode });
    } catch (error) {
      useState.setState({ failure: messageOf(error) });
    }
  }

  focus() {
    this.terminal.focus();
  }

  dispose() {
    for (const unsubscribe of this.subscriptions) unsubscribe();
    setReasonToStay(this, false);
    this.shell?.close();
    this.terminal.dispose();
  }

  /** A commit or a checkout changes the marks, and may touch no file that is watched. */
  private refreshGitMarksSoon() {
    this.gitTimer ??= window.setTimeout(() => {
      this.gitTimer = undefined;
      void refreshGitMarks();
    }, GIT_DELAY_MS);
  }

  private configure() {
    this.terminal.options = { ...appearance(), screenReaderMode: useTerminalSettings.getState().screenReader === true };
  }

  /** A pane that is out of sight has no size, and the shell's lines must not be wrapped to that. */
  private fit() {
    if (this.element.clientWidth > 0 && this.element.clientHeight > 0) this.fitAddon.fit();
  }

  private passesToShell(event: KeyboardEvent): boolean {
    const action = actionOf(event, this.terminal.hasSelection());
    if (action === null) return true;
    // The browser's own action pastes, which needs no permission to read the clipboard.
    if (action === "paste" || event.type !== "keydown") return false;
    event.preventDefault();
    if (action === "screenReader") {
      useTerminalSettings.setState(({ screenReader }) => ({ screenReader: !screenReader }));
    } else if (this.terminal.hasSelection()) {
      runInBackground(navigator.clipboard.writeText(this.terminal.getSelection()));
      // The next Ctrl+C interrupts.
      this.terminal.clearSelection();
    }
    return false;
  }

  private paste(event: ClipboardEvent) {
    event.preventDefault();
    event.stopPropagation();
    this.terminal.paste(withoutControlCharacters(event.clipboardData?.getData("text/plain") ?? ""));
  }
}
