// Reads a number of tokens as people write it.
import { strings } from "./strings";

/** An empty text is 0, which means none. Throws on anything that is not a whole number. */
export function tokensIn(typed: string): number {
  const text = typed.normalize("NFKC").trim();
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([km])$/i.exec(text) ?? [];
  let tokens = NaN;
  if (amount && unit) tokens = Number(`${amount}e${unit.toLowerCase() === "k" ? 3 : 6}`);
  else if (/^(\d*|\d{1,3}([,.'’_ ]\d{3})+)$/.test(text)) tokens = Number(text.replace(/\D/g, ""));
  if (!Number.isSafeInteger(tokens)) throw new Error(strings.notTokens(text.slice(0, 40)));
  return tokens;
}
