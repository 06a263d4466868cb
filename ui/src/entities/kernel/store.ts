// The open session's kernels.
import { create } from "zustand";
import { call } from "@/shared/api/backend";
import type { AppEvent, Kernel, Language } from "@/shared/api/bindings";
import type { SessionFollower } from "@/shared/state/follower";
import { sessionView } from "@/shared/state/sessionView";

export const LANGUAGES: Language[] = ["python", "r"];

type Kernels = Partial<Record<Language, Kernel>>;

const put = (known: Kernels, kernel: Kernel): Kernels => ({ ...known, [kernel.language]: kernel });
const view = sessionView<Kernels>({}, (known, event: AppEvent) =>
  event.type === "kernel_status" ? put(known, event) : known,
);

export const useKernels = view.store;

/** Counts the cells that end in the open session, including those too brief for the kernel to be seen as busy. */
export const useCellsEnded = create<number>(() => 0);

export const kernels: SessionFollower = {
  open(sessionId) {
    view.show(sessionId);
    return Promise.all(
      LANGUAGES.map((language) => view.load((session_id) => call("kernel_status", { session_id, language }), put)),
    );
  },
  apply(event) {
    view.apply(event);
    if (event.type === "notebook_cell_finished" && view.shows(event.session_id ?? "")) {
      useCellsEnded.setState((count) => count + 1, true);
    }
  },
};

export const chooseEnvironment = (name: string) =>
  view.load((session_id) => call("set_env", { session_id, name }), put);
