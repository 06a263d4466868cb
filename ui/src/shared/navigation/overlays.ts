// Which of the dialogs that commands open is on screen.
import { create } from "zustand";

export type Overlay = "palette" | "search" | "shortcuts" | "newProject";

/** `query` is what its field starts with. */
export const useOverlay = create<{ open: Overlay | null; query: string }>(() => ({ open: null, query: "" }));

export const showOverlay = (open: Overlay | null, query = "") => useOverlay.setState({ open, query });

/** Leaves alone one that has taken its place meanwhile. */
export const closeOverlay = (overlay: Overlay) => useOverlay.getState().open === overlay && showOverlay(null);
