// One shell in the backend: what is typed goes to it in order, and what it prints is read as fast as it can be drawn.
import { call } from "@/shared/api/backend";
import { bytesOf } from "@/shared/api/base64";
import { unlessGone } from "@/shared/api/refusal";
import { runInBackground } from "@/shared/state/notices";

export interface Size {
  columns: number;
  rows: number;
}

interface Listener {
  onOpen: (notes: string[]) => void;
  /** Nothing more is read until it settles, so a program that floods the terminal is held back. */
  onOutput: (bytes: Uint8Array) => Promise<void>;
}

export class Shell {
  private id: string | undefined;
  private isClosed = false;
  private isSending = false;
  private unsentText = "";
  private unsentSize: Size | undefined;

  /** Resolves to the shell's exit code, or to null if it was closed from here. */
  async run(session_id: string, size: Size, { onOpen, onOutput }: Listener): Promise<number | null> {
    try {
      const { terminal_id, notes } = await call("open_terminal", { session_id, ...size });
      this.id = terminal_id;
      onOpen(notes);
      runInBackground(this.send());
      while (!this.isClosed) {
        const { base64, exit_code } = await call("read_terminal", { terminal_id });
        if (this.isClosed) break;
        if (base64 !== "") await onOutput(bytesOf(base64));
        if (exit_code !== null) return exit_code;
      }
      return null;
    } catch (error) {
      if (this.isClosed) return null;
      throw error;
    } finally {
      this.close();
    }
  }

  /** What is typed before the shell has started waits for it. */
  write(text: string) {
    this.unsentText += text;
    runInBackground(this.send());
  }

  resize(size: Size) {
    this.unsentSize = size;
    runInBackground(this.send());
  }

  close() {
    this.isClosed = true;
    if (this.id !== undefined) runInBackground(call("close_terminal", { terminal_id: this.id }).catch(unlessGone));
    this.id = undefined;
  }

  /** One call at a time, since the desktop app's calls can overtake each other on their way. */
  private async send() {
    if (this.isSending) return;
    this.isSending = true;
    try {
      while (this.id !== undefined && (this.unsentSize || this.unsentText !== "")) {
        const { id: terminal_id, unsentSize: size, unsentText: text } = this;
        this.unsentSize = undefined;
        this.unsentText = "";
        if (size) await call("resize_terminal", { terminal_id, ...size }).catch(unlessGone);
        if (text !== "") await call("write_terminal", { terminal_id, text }).catch(unlessGone);
      }
    } finally {
      this.isSending = false;
    }
  }
}
