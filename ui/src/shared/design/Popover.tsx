// A panel that floats above its anchor while it is mounted, and never takes the focus. Base UI keeps it in the window.
import type { ComponentProps } from "react";
import { POPUP_GAP, usePrimitives } from "./usePrimitives";

interface Props extends ComponentProps<"div"> {
  anchor: Element;
  /** Called on Escape, wherever the focus is, and on a click outside. */
  onDismiss?: () => void;
}

export function Popover({ anchor, onDismiss, ...panel }: Props) {
  // Base UI's own Popover manages the focus. Its Tooltip leaves the focus in the anchor.
  const Base = usePrimitives()?.Tooltip;
  if (!Base) return null;
  return (
    <Base.Root
      open
      onOpenChange={(isOpen, details) => {
        // Base UI would consume the Escape key, which a dialog above the popover needs too.
        details.cancel();
        details.allowPropagation();
        if (!isOpen) onDismiss?.();
      }}
      disableHoverablePopup={panel.role === "tooltip"}
    >
      <Base.Portal>
        <Base.Positioner className="popup-positioner" anchor={anchor} side="top" align="start" sideOffset={POPUP_GAP}>
          <Base.Popup {...panel} />
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
