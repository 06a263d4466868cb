// A button that opens a list of actions.
import { Check, type LucideIcon } from "lucide-react";
import { useLayoutEffect, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { createPortal } from "react-dom";

const GAP = 6;

interface MenuProps {
  label: string;
  className: string;
  trigger: ReactNode;
  children: ReactNode;
}

export function Menu({ label, className, trigger, children }: MenuProps) {
  const [open, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    if (!open || !button.current || !list.current) return;
    place(list.current, button.current.getBoundingClientRect());
    list.current.focus();
  }, [open]);

  function close() {
    setOpen(false);
    button.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    const items = [...event.currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
    const index = items.findIndex((item) => item === document.activeElement);
    if (event.key === "ArrowDown") items[(index + 1) % items.length]?.focus();
    else if (event.key === "ArrowUp") items.at(Math.max(index, 0) - 1)?.focus();
    else if (event.key === "Home") items[0]?.focus();
    else if (event.key === "End") items.at(-1)?.focus();
    else if (event.key === "Escape" || event.key === "Tab") close();
    else return;
    event.preventDefault();
  }

  return (
    <>
      <button
        ref={button}
        type="button"
        className={className}
        title={label}
        // One that shows words is called by them, so that it can be asked for by voice.
        aria-label={className.includes("icon-button") ? label : undefined}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(true)}
      >
        {trigger}
      </button>
      {open &&
        createPortal(
          <div className="menu-backdrop" onClick={close}>
            <div ref={list} className="menu" role="menu" aria-label={label} tabIndex={-1} onKeyDown={onKeyDown}>
              {children}
            </div>
          </div>,
          document.body,
        )}
    </>
  );
}

/** Opens towards the middle of the window, where there is room even if the list grows. */
function place({ style }: HTMLElement, anchor: DOMRect) {
  const below = anchor.top < innerHeight * 0.6;
  if (below) style.top = `${anchor.bottom + GAP}px`;
  else style.bottom = `${innerHeight - anchor.top + GAP}px`;
  if (anchor.left < innerWidth * 0.65) style.left = `${anchor.left}px`;
  else style.right = `${innerWidth - anchor.right}px`;
  style.maxHeight = `${(below ? innerHeight - anchor.bottom : anchor.top) - 3 * GAP}px`;
}

interface ItemProps {
  label: string;
  detail?: string;
  icon?: LucideIcon;
  /** Makes it one of a set of choices. */
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  onSelect: () => void;
}

export function MenuItem({ label, detail, icon, checked, danger, disabled, onSelect }: ItemProps) {
  const Icon = icon ?? Check;
  return (
    <button
      type="button"
      role={checked === undefined ? "menuitem" : "menuitemradio"}
      aria-checked={checked}
      className={danger ? "menu-item danger" : "menu-item"}
      disabled={disabled}
      onClick={onSelect}
    >
      <Icon />
      <span className="truncate">
        {label}
        {detail && <small className="truncate">{detail}</small>}
      </span>
    </button>
  );
}
