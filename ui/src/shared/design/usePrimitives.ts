// Loads Base UI, which is too large for the first bundle. The app starts that right after its first render.
import { lazyModule } from "@/shared/state/lazyModule";

export const usePrimitives = lazyModule(() => import("./primitives"));

/** The distance between a popup and its anchor, in pixels. */
export const POPUP_GAP = 6;
