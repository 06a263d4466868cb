// A modal dialog, open for as long as it is mounted.
import { X } from "lucide-react";
import { useEffect, useId, useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { IconButton } from "./IconButton";
import { strings } from "./strings";

export function Dialog(props: { title: string; className: string; onClose: () => void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [opener] = useState(document.activeElement);
  // The browser restores the focus only on `close()`, and a dialog is often just unmounted.
  useEffect(() => {
    return () => {
      if (document.activeElement === document.body && opener instanceof HTMLElement) {
        opener.focus({ preventScroll: true });
      }
    };
  }, [opener]);
  // Close it before it unmounts: while it is open, the rest of the page is inert and cannot be focused.
  useLayoutEffect(() => {
    const shown = dialog.current;
    return () => shown?.close();
  }, []);
  useEffect(() => {
    if (dialog.current?.open !== false) return;
    dialog.current.showModal();
    dialog.current.focus();
  }, []);
  return (
    <dialog
      ref={dialog}
      className={props.className}
      tabIndex={-1}
      aria-labelledby={titleId}
      onClose={(event) => event.target === event.currentTarget && props.onClose()}
    >
      <header>
        <h2 id={titleId}>{props.title}</h2>
        <IconButton icon={X} label={strings.close} onClick={() => dialog.current?.close()} />
      </header>
      {props.children}
    </dialog>
  );
}
