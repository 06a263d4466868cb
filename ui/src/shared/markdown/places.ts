// Which file of the workspace an address in prose names.
import { createContext } from "react";

/** The folder that addresses start from: the top of the workspace, or the folder of the document that is shown. */
export const BaseFolder = createContext("");

/** Null for the web, a place in the page, and anything outside the workspace. */
export function workspacePath(address: string, folder: string): string | null {
  if (/^(?:[a-z][\w+.-]*:|[/#?]|$)/i.test(address)) return null;
  const parts: string[] = [];
  for (const part of `${folder}/${decoded(address.replace(/[#?].*/, ""))}`.split(/[\\/]/)) {
    if (part === ".." && parts.pop() === undefined) return null;
    if (!["", ".", ".."].includes(part)) parts.push(part);
  }
  return parts.join("/") || null;
}

function decoded(address: string) {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}
