// Headers and variables, as typed and as sent. Their saved values never come back to the window.
import type { HeaderDraft } from "@/shared/api/bindings";

export interface SecretPair {
  name: string;
  value: string;
  /** The name under which a value is saved. */
  savedAs?: string;
}

export const pairsOf = (names: string[]): SecretPair[] => names.map((name) => ({ name, value: "", savedAs: name }));

export const draftsOf = (pairs: SecretPair[]): HeaderDraft[] =>
  pairs
    .filter((pair) => pair.name.trim() !== "" || pair.value !== "")
    .map(({ name, value, savedAs }) => ({
      name: name.trim(),
      value: value === "" && name === savedAs ? undefined : value,
    }));
