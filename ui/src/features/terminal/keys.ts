// The keys that the terminal keeps from the shell, and what may be pasted.

export type KeyAction = "copy" | "paste" | "screenReader";

type Press = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** Null for a key that goes to the shell. A Mac copies and pastes with ⌘, which the shell never gets. */
export function actionOf(press: Press, hasSelection: boolean, userAgent = navigator.userAgent): KeyAction | null {
  const { key, code, ctrlKey, metaKey, altKey, shiftKey } = press;
  const isMac = userAgent.includes("Macintosh");
  if (altKey || !(isMac ? metaKey : ctrlKey)) return null;
  // A layout with no Latin letters goes by the key's place.
  const letter = /^[a-z]$/i.test(key) ? key.toUpperCase() : code.replace("Key", "");
  if (letter === "Y" && shiftKey) return "screenReader";
  if (isMac) return null;
  if (letter === "C" && (shiftKey || hasSelection)) return "copy";
  if (letter === "V" && (shiftKey || userAgent.includes("Windows"))) return "paste";
  return null;
}

/** With an escape character, copied text could end the shell's paste mode, and the rest would run without Enter. */
export const withoutControlCharacters = (text: string) => text.replace(/(?![\t\n\r])\p{Cc}/gu, "");
