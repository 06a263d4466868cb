// Runs commands from the keyboard and the native menus, and keeps those menus up to date.
import { setUnkeptText, shell } from "@/shared/api/backend";
import type { NativeMenu, Shell } from "@/shared/api/platform";
import { isComposing } from "@/shared/design/keys";
import { useTongue } from "@/shared/locale/store";
import { useUnkept } from "@/shared/state/kept";
import { attempt } from "@/shared/state/notices";
import { commands, CONDITIONS, menus, type Command, type Menu, type Role } from "./list";
import { shortcutOf } from "./shortcuts";
import { strings } from "./strings";

/** Menu updates are debounced, so that many short cells do not cause one each. */
const GATHER_MS = 100;
const OVER_ANY_DIALOG = /^(?:quit|zoom-)/;
const OVER_A_FINDER = /^(?:palette|search|shortcuts)$/;

export function runCommand({ id, enabled, run }: Command) {
  const covering = OVER_A_FINDER.test(id) ? "dialog[open]:not(.finder)" : "dialog[open]";
  if (!enabled || (document.querySelector(covering) && !OVER_ANY_DIALOG.test(id))) return;
  attempt((async () => run())());
}

/**
 * A key reaches either this or the menu, never both. GTK offers it to the menu first, which keeps it; macOS offers it
 * to the page first, and to the menu only if its default was not prevented.
 */
function onKey(event: KeyboardEvent) {
  const shortcut = isComposing(event) ? null : shortcutOf(event);
  if (shortcut === null || !/^Mod\+|F\d$/.test(shortcut)) return;
  const command = commands().find(({ shortcuts }) => shortcuts.includes(shortcut));
  if (!command) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) runCommand(command);
}

function native({ id, groups }: Menu): NativeMenu {
  const item = (one: Command | Role) =>
    typeof one === "string"
      ? { role: one, label: strings.roles[one] }
      : { id: one.id, label: one.label, shortcut: one.shortcuts[0]?.replace("Mod", "CmdOrCtrl") };
  const items = groups.flatMap((group) => [{ role: "separator" }, ...group.map(item)]).slice(1);
  return { id, label: strings.menus[id], items };
}

const sent = { menus: "", enabled: "", unkept: null as string | null };
let updating: Promise<unknown> = Promise.resolve();
let timer: number | undefined;

async function update() {
  if (shell) await updateMenus(shell);
  const unkept = Object.keys(useUnkept.getState()).length > 0 ? strings.quitUnkept : null;
  if (unkept !== sent.unkept) {
    sent.unkept = unkept;
    await setUnkeptText(unkept);
  }
}

async function updateMenus({ setMenus, setQuitQuestion, enableMenuItems }: Shell) {
  const described = menus().map(native);
  if (JSON.stringify(described) !== sent.menus) {
    Object.assign(sent, { menus: JSON.stringify(described), enabled: "" });
    const words = [strings.quitTitle, strings.quitQuestion, strings.quitNow, strings.keepWorking] as const;
    await Promise.all([setMenus(described), setQuitQuestion(words)]);
  }
  const enabled = commands().flatMap((one) => (one.enabled ? [one.id] : []));
  if (enabled.join() === sent.enabled) return;
  sent.enabled = enabled.join();
  await enableMenuItems(enabled);
}

function updateSoon() {
  timer ??= window.setTimeout(() => {
    timer = undefined;
    updating = updating.then(update, update);
    attempt(updating);
  }, GATHER_MS);
}

export function connectCommands() {
  addEventListener("keydown", onKey, { capture: true });
  if (shell) attempt(shell.watchMenus((id) => commands().forEach((one) => one.id === id && runCommand(one))));
  for (const store of [...CONDITIONS, useTongue, useUnkept]) store.subscribe(updateSoon);
  updateSoon();
}
