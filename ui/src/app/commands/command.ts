// What a command is.

export interface Command {
  id: string;
  label: string;
  /** A menu shows the first. None may clash with a key of the editors. */
  shortcuts: string[];
  enabled: boolean;
  run: () => unknown;
}

export function command(id: string, label: string, run: Command["run"], ...shortcuts: string[]): Command {
  return { id, label, run, shortcuts, enabled: true };
}

export const enabledIf = (enabled: boolean, item: Command): Command => ({ ...item, enabled });
