// A button that opens a menu of actions. Base UI positions the menu, and handles its keys and its dismissal.
import { Check, type LucideIcon } from "lucide-react";
import { useEffect, useState, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";
import { POPUP_GAP, usePrimitives } from "./usePrimitives";

interface MenuProps {
  label: string;
  className: string;
  trigger: ReactNode;
  children: ReactNode;
}

interface OpenMenu {
  button: HTMLElement;
  byKeyboard: boolean;
  /** Where a right click was. By default the menu opens at its button. */
  point?: DOMRect;
}

/** A closed menu is only a plain button, so the first paint needs no Base UI, and a thousand rows can each have one. */
export function Menu({ label, className, trigger, children }: MenuProps) {
  const [open, setOpen] = useState<OpenMenu | null>(null);

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    setOpen({ button: event.currentTarget, byKeyboard: true });
  }

  return (
    <>
      <button
        type="button"
        className={className}
        title={label}
        // A button with visible text is named by that text, so that voice control can find it.
        aria-label={className.includes("icon-button") ? label : undefined}
        aria-haspopup="menu"
        aria-expanded={open !== null}
        onClick={(event) => setOpen({ button: event.currentTarget, byKeyboard: event.detail === 0 })}
        onKeyDown={onKeyDown}
      >
        {trigger}
      </button>
      {open && (
        <MenuPopup label={label} {...open} onClose={() => setOpen(null)}>
          {children}
        </MenuPopup>
      )}
    </>
  );
}

/** A menu for the right mouse button and the Menu key. Render `menu`, and give `onContextMenu` to what it is about. */
export function useContextMenu(label: string, items: () => ReactNode) {
  const [open, setOpen] = useState<OpenMenu | null>(null);

  function onContextMenu(event: MouseEvent<HTMLElement>) {
    event.preventDefault();
    const { clientX, clientY, currentTarget } = event;
    const byKeyboard = event.button !== 2 && !event.ctrlKey;
    const button = currentTarget.closest<HTMLElement>("button, [role=tab]") ?? currentTarget;
    setOpen({ button, byKeyboard, point: byKeyboard ? undefined : new DOMRect(clientX, clientY) });
  }

  const menu = open && (
    <MenuPopup label={label} {...open} onClose={() => setOpen(null)}>
      {items()}
    </MenuPopup>
  );
  return { menu, onContextMenu };
}

interface PopupProps extends OpenMenu {
  label: string;
  onClose: () => void;
  children: ReactNode;
}

function MenuPopup({ label, button, byKeyboard, point, onClose, children }: PopupProps) {
  const Base = usePrimitives()?.Menu;
  const [anchor] = useState(() => (point ? { getBoundingClientRect: () => point } : button));
  const [popup, setPopup] = useState<HTMLElement | null>(null);

  useEffect(() => {
    const firstItem = popup?.querySelector<HTMLElement>(".menu-item:not([data-disabled])");
    const target = byKeyboard && firstItem ? firstItem : popup;
    target?.focus({ preventScroll: true });
  }, [popup, byKeyboard]);

  function close() {
    // Base UI would restore the focus only later, and take it from a dialog or a field that the chosen item opened.
    const focused = document.activeElement;
    if (focused === document.body || popup?.contains(focused)) button.focus();
    onClose();
  }

  // Base UI handles Tab in its own trigger, which is not used here.
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Tab") return;
    event.preventDefault();
    close();
  }

  if (!Base) return null;
  return (
    <Base.Root open onOpenChange={(isOpen) => isOpen || close()}>
      <Base.Portal>
        <Base.Positioner className="popup-positioner" anchor={anchor} align="start" sideOffset={POPUP_GAP}>
          <Base.Popup ref={setPopup} className="menu" aria-label={label} finalFocus={false} onKeyDown={onKeyDown}>
            {children}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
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
  const Base = usePrimitives()?.Menu;
  const Icon = icon ?? Check;
  if (!Base) return null;
  return (
    <Base.Item
      role={checked === undefined ? "menuitem" : "menuitemradio"}
      aria-checked={checked}
      className={danger ? "menu-item danger" : "menu-item"}
      label={label}
      disabled={disabled}
      onClick={() => onSelect()}
    >
      <Icon />
      <span className="truncate">
        {label}
        {detail && <small className="truncate">{detail}</small>}
      </span>
    </Base.Item>
  );
}
