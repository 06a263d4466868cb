// A model as it stands in the form, and as it is sent. Saved secrets never come back to the window.
import type { ModelDraft, Provider, SavedModel } from "@/shared/api/bindings";
import { draftsOf, pairsOf, type SecretPair } from "@/shared/forms/secretPairs";
import { tokensIn } from "./tokenCount";

export interface ModelFields {
  provider: Provider;
  baseUrl: string;
  model: string;
  contextLength: string;
  key: string;
  /** Whether an empty `key` means the saved one. */
  keepKey: boolean;
  headers: SecretPair[];
}

export function fieldsOf(saved: SavedModel | undefined, provider: Provider): ModelFields {
  return {
    provider: saved?.provider ?? provider,
    baseUrl: saved?.base_url ?? "",
    model: saved?.model ?? "",
    contextLength: String(saved?.context_length ?? ""),
    key: "",
    keepKey: saved?.has_key ?? false,
    headers: pairsOf(saved?.headers ?? []),
  };
}

/** Throws if the context length is not a number. */
export function draftOf(fields: ModelFields, name: string | undefined): ModelDraft {
  return {
    name,
    provider: fields.provider,
    base_url: fields.baseUrl.trim() || null,
    model: fields.model.trim(),
    context_length: tokensIn(fields.contextLength),
    api_key: fields.key.trim() || (fields.keepKey ? undefined : ""),
    headers: draftsOf(fields.headers),
  };
}
