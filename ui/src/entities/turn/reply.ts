// The reply that a model is still writing, which is stored only when it is whole.
import type { AppEvent } from "@/shared/api/bindings";
import { without } from "@/shared/state/collections";

export interface Reply {
  prose: string;
  retry: { attempt: number; wait_ms: number; cause: string } | null;
  /** Whether older steps are being summarised. */
  compacting?: boolean;
}

/** By turn. */
export type Replies = Record<string, Reply>;

export function reduceReplies(replies: Replies, event: AppEvent): Replies {
  const id = event.turn_id;
  if (id === null) return replies;
  const { prose, retry, compacting } = replies[id] ?? { prose: "", retry: null };
  switch (event.type) {
    case "text_chunk":
      return { ...replies, [id]: { prose: prose + event.chunk, retry: null } };
    case "text_reset":
      return { ...replies, [id]: { prose: "", retry, compacting } };
    case "model_retry":
      return { ...replies, [id]: { prose, retry: event, compacting } };
    case "compacting":
      return { ...replies, [id]: { prose, retry: null, compacting: true } };
    case "turn_tokens":
      return compacting ? { ...replies, [id]: { prose, retry: null } } : replies;
    case "message_stored":
      return event.message.role === "assistant" ? without(replies, id) : replies;
    case "turn_finished":
      return without(replies, id);
    default:
      return replies;
  }
}
