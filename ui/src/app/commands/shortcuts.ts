// Shortcuts, written as `Mod+Shift+F`, where Mod is ⌘ on macOS and Ctrl elsewhere.

export const IS_MAC = navigator.userAgent.includes("Macintosh");

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

const MAC_SYMBOLS: Partial<Record<string, string>> = { Mod: "⌘", Shift: "⇧", Alt: "⌥" };

export function shortcutOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: Press, isMac = IS_MAC): string | null {
  // On macOS, Ctrl+K and its like edit text, and Option types signs. On Windows, AltGr arrives as Ctrl+Alt.
  if (isMac ? ctrlKey || altKey : metaKey || (ctrlKey && altKey)) return null;
  // Use the physical key on a layout that has no Latin letters, or that needs Shift for digits.
  const physicalKey = /^[ -~]$/.test(key) ? /^Digit(.)$/ : /^(?:Key|Digit)(.)$/;
  const name = /^[+=-]$/.test(key)
    ? key
    : (physicalKey.exec(code)?.[1] ?? (key.length === 1 ? key.toUpperCase() : key));
  // Some layouts need Shift for these, and + shares a key with =.
  const isPlus = name === "+" || name === "=";
  const shift = shiftKey && !isPlus && name !== ".";
  return [(isMac ? metaKey : ctrlKey) && "Mod", altKey && "Alt", shift && "Shift", isPlus ? "=" : name]
    .filter(Boolean)
    .join("+");
}

/** Formats a shortcut in this system's notation. */
export function formatShortcut(shortcut: string): string {
  if (!IS_MAC) return shortcut.replace("Mod", "Ctrl");
  const parts = shortcut.split("+");
  return [...parts.slice(0, -1).toReversed(), parts.at(-1) ?? ""].map((part) => MAC_SYMBOLS[part] ?? part).join("");
}
