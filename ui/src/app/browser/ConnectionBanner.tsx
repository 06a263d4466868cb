// Says so while the page has no connection to `assay web`.
import { useEffect, useRef } from "react";
import { useConnection } from "@/shared/api/browser/connection";
import { Callout } from "@/shared/design/Callout";
import { Spinner } from "@/shared/design/Spinner";
import "./browser.css";
import { strings } from "./strings";

export function ConnectionBanner() {
  const state = useConnection();
  const banner = useRef<HTMLDivElement>(null);
  const isDown = state === "lost" || state === "refused";
  // A popover lies above an open dialog too.
  useEffect(() => {
    if (isDown) banner.current?.showPopover();
  }, [isDown]);
  if (!isDown) return null;
  return (
    <div ref={banner} className="connection-banner" popover="manual">
      {state === "lost" ? (
        <Callout tone="warning" action={<Spinner label={strings.reconnecting} />}>
          {strings.lost}
        </Callout>
      ) : (
        <Callout tone="error">{strings.refused}</Callout>
      )}
    </div>
  );
}
