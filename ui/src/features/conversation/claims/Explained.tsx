// A stretch of an answer that explains itself under the pointer or the focus, and may lead somewhere.
import { useId, useState, type ReactNode, type SyntheticEvent } from "react";
import { createPortal } from "react-dom";

const GAP = 6;

interface Props {
  className: string;
  label?: string;
  explanation: ReactNode;
  onFollow?: () => void;
  children: ReactNode;
}

export function Explained({ className, label, explanation, onFollow, children }: Props) {
  const [anchor, setAnchor] = useState<DOMRect | null>(null);
  const id = useId();
  const show = (event: SyntheticEvent) => setAnchor(event.currentTarget.getBoundingClientRect());
  const hide = () => setAnchor(null);
  function follow() {
    hide();
    onFollow?.();
  }
  return (
    <>
      <span
        className={className}
        role={onFollow && "link"}
        tabIndex={0}
        aria-label={label}
        aria-describedby={anchor ? id : undefined}
        onMouseEnter={show}
        onFocus={show}
        onMouseLeave={hide}
        onBlur={hide}
        onWheel={hide}
        onClick={follow}
        onKeyDown={({ key }) => (key === "Enter" ? follow() : key === "Escape" && hide())}
      >
        {children}
      </span>
      {anchor &&
        createPortal(
          <div id={id} className="evidence" role="tooltip" style={beside(anchor)}>
            {explanation}
          </div>,
          document.body,
        )}
    </>
  );
}

function beside({ left, top, bottom }: DOMRect) {
  const side = top > innerHeight / 3 ? { bottom: innerHeight - top + GAP } : { top: bottom + GAP };
  return { left: Math.max(left - 12, GAP), ...side };
}
