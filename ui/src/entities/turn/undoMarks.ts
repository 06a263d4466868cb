// Which cells of the open session are undone, and which files its cells and turns have deleted.
import { call } from "@/shared/api/backend";
import type { Deletion } from "@/shared/api/bindings";
import type { SessionFollower } from "@/shared/state/follower";
import { runInBackground } from "@/shared/state/notices";
import { sessionView } from "@/shared/state/sessionView";

interface Marks {
  undone: ReadonlySet<string>;
  deletions: Deletion[];
}

const view = sessionView<Marks>({ undone: new Set(), deletions: [] }, (marks) => marks);
export const useMarks = view.store;

/** A reply that a later request has overtaken is dropped. */
function reader<Reply>(request: (sessionId: string) => Promise<Reply>, pick: (reply: Reply) => Partial<Marks>) {
  let latest = 0;
  return () => {
    const requestId = ++latest;
    return view.load(request, (marks, reply) => (requestId === latest ? { ...marks, ...pick(reply) } : marks));
  };
}

const readUndone = reader(
  (session_id) => call("list_undone_cells", { session_id }),
  ({ cell_ids }) => ({ undone: new Set(cell_ids) }),
);

const readDeletions = reader(
  (session_id) => call("list_deletions", { session_id }),
  ({ deletions }) => ({ deletions }),
);

export const undoMarks: SessionFollower = {
  open(sessionId) {
    view.show(sessionId);
    return Promise.all([readUndone(), readDeletions()]);
  },
  apply(event) {
    if (event.session_id === null || !view.shows(event.session_id)) return;
    if (event.type === "turn_changed") runInBackground(readUndone());
    if (event.type === "deletions_changed") runInBackground(readDeletions());
  },
};
