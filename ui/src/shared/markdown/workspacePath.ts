// Resolves a link in Markdown to a path in the workspace.
import { createContext } from "react";

/** The folder that relative links start from: the workspace's root, or the folder of the displayed document. */
export const BaseFolder = createContext("");

/** Null for a URL, an anchor in the page, and any path outside the workspace. */
export function workspacePath(address: string, folder: string): string | null {
  if (/^(?:[a-z][\w+.-]*:|[/#?]|$)/i.test(address)) return null;
  const parts: string[] = [];
  for (const part of `${folder}/${decoded(address.replace(/[#?].*/, ""))}`.split(/[\\/]/)) {
    if (part === ".." && parts.pop() === undefined) return null;
    if (!["", ".", ".."].includes(part)) parts.push(part);
  }
  return parts.join("/") || null;
}

export function decoded(address: string) {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}
