// Puts a viewer's own controls in the bar above it.
import { createContext, useContext, type ReactNode } from "react";
import { createPortal } from "react-dom";

export const ToolSlot = createContext<HTMLElement | null>(null);

export function ViewerTools({ children }: { children: ReactNode }) {
  const slot = useContext(ToolSlot);
  return slot && createPortal(children, slot);
}
