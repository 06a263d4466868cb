// Remounts its children when the locale changes. State that must survive that, such as unsent text, is in stores.
import { Fragment, type ReactNode } from "react";
import { useLocale } from "./store";

export function Translated({ children }: { children: ReactNode }) {
  const locale = useLocale();
  return locale && <Fragment key={locale}>{children}</Fragment>;
}
