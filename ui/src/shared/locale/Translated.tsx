// Remounts its children when the locale changes. State that must survive that, such as unsent text, is in stores.
import { Fragment, type ReactNode } from "react";
import { useTongue } from "./store";

export function Translated({ children }: { children: ReactNode }) {
  const tongue = useTongue();
  return tongue && <Fragment key={tongue}>{children}</Fragment>;
}
