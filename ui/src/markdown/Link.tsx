// A link that opens in the browser. Any other kind of address stays text.
import type { ReactNode } from "react";
import { openInBrowser } from "../api/backend";
import { attempt } from "../state/notices";

export function Link({ href = "", children }: { href?: string; children?: ReactNode }) {
  if (!/^(?:https?|mailto):/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a
      href={href}
      title={href}
      onClick={(event) => {
        event.preventDefault();
        attempt(openInBrowser(href));
      }}
    >
      {children}
    </a>
  );
}
