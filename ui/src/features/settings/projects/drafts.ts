// Text that is typed on a project's pages but not saved. It outlasts the page.
import { without } from "@/shared/state/collections";
import { persistedStore } from "@/shared/state/persisted";

const useDrafts = persistedStore<string>("project-drafts");

export function useProjectDraft(key: string) {
  return {
    text: useDrafts((drafts) => drafts[key]),
    setText: (text: string) => useDrafts.setState({ [key]: text }),
    /** Forgets the draft, unless more has been typed since it was `sent`. */
    clearIfUnchanged: (sent: string | undefined) =>
      useDrafts.setState((drafts) => (drafts[key] === sent ? without(drafts, key) : drafts), true),
  };
}
