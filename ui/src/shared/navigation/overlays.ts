// Which of the dialogs that commands open is on screen.
import { create } from "zustand";

export type Overlay = "palette" | "search" | "shortcuts" | "newProject";

/** `query` is the initial text of the dialog's field. */
export const useOverlay = create<{ open: Overlay | null; query: string }>(() => ({ open: null, query: "" }));

export const showOverlay = (open: Overlay | null, query = "") => useOverlay.setState({ open, query });

/** Does nothing if another overlay has been opened since. */
export const closeOverlay = (overlay: Overlay) => useOverlay.getState().open === overlay && showOverlay(null);
