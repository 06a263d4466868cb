// Token counts as people read them.
import type { Tokens } from "../api/bindings";

const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const exact = new Intl.NumberFormat("en").format;

export function formatTokens({ input, cached, output }: Tokens): string {
  const hits = cached > 0 && input > 0 ? ` (${Math.floor((100 * cached) / input)}% cached)` : "";
  return `${short(input)} tokens in${hits}, ${short(output)} out`;
}

export const totalTokens = ({ input, output }: Tokens) => `${short(input + output)} tokens`;

export const exactTokens = ({ input, cached, output }: Tokens) =>
  `${exact(input)} tokens in, of which ${exact(cached)} came from the cache; ${exact(output)} out`;

export const addTokens = (a: Tokens, b: Tokens): Tokens => ({
  input: a.input + b.input,
  cached: a.cached + b.cached,
  output: a.output + b.output,
});
