// A model as it stands in the form, and as it is sent. Saved secrets never come back to the window.
import type { ModelDraft, Provider, SavedModel } from "../api/bindings";

export interface HeaderField {
  name: string;
  value: string;
  /** The name under which a value is saved. */
  savedAs?: string;
}

export interface ModelFields {
  provider: Provider;
  baseUrl: string;
  model: string;
  key: string;
  /** Whether an empty `key` means the saved one. */
  keepKey: boolean;
  headers: HeaderField[];
}

export function fieldsOf(saved: SavedModel | undefined, provider: Provider): ModelFields {
  return {
    provider: saved?.provider ?? provider,
    baseUrl: saved?.base_url ?? "",
    model: saved?.model ?? "",
    key: "",
    keepKey: saved?.has_key ?? false,
    headers: saved?.headers.map((name) => ({ name, value: "", savedAs: name })) ?? [],
  };
}

export function draftOf(fields: ModelFields, name: string | undefined): ModelDraft {
  return {
    name,
    provider: fields.provider,
    base_url: fields.baseUrl.trim() || null,
    model: fields.model.trim(),
    api_key: fields.key.trim() || (fields.keepKey ? undefined : ""),
    headers: fields.headers
      .filter((header) => header.name.trim() !== "" || header.value !== "")
      .map(({ name, value, savedAs }) => ({
        name: name.trim(),
        value: value === "" && name === savedAs ? undefined : value,
      })),
  };
}
