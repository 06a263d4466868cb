// A confirmation dialog for an action that cannot be undone.
import type { ReactNode } from "react";
import { Dialog } from "./Dialog";
import { strings } from "./strings";

interface Props {
  title: string;
  action: string;
  onConfirm: () => void;
  onClose: () => void;
  children: ReactNode;
}

export function Confirm({ title, action, onConfirm, onClose, children }: Props) {
  return (
    <Dialog title={title} className="confirm" onClose={onClose}>
      <p>{children}</p>
      <footer className="actions">
        <button className="button" onClick={onClose}>
          {strings.cancel}
        </button>
        <button
          className="button danger"
          onClick={() => {
            onConfirm();
            onClose();
          }}
        >
          {action}
        </button>
      </footer>
    </Dialog>
  );
}
