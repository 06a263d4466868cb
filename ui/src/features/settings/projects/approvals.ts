// Which saved models a project's approvals still cover. The backend decides what is sent; this is for showing it.
import type { Destination, Settings } from "@/shared/api/bindings";

/** What the backend adds to or drops from the end of an address as it was typed. */
const API_PATH =
  /(\/api(\/(chat|generate|tags))?)?(\/v\d\w*)?(\/(chat\/completions|completions|responses|messages|models(\/.*)?))?$/;

function serverOf(address: string, scheme: string): string {
  const bare = address.replace(/^[\s"'`<\u200b]+|[\s"'`>\u200b]+$/g, "");
  try {
    const { origin, pathname } = new URL(bare.includes("://") ? bare : `${scheme}://${bare}`);
    return origin + pathname.replace(/\/+$/, "").replace(API_PATH, "");
  } catch {
    return bare;
  }
}

function isAt(typed: string, { url }: Destination): boolean {
  const scheme = url.startsWith("https") ? "https" : "http";
  return serverOf(typed, scheme) === serverOf(url, scheme);
}

export function approvals({ models, providers }: Pick<Settings, "models" | "providers">, given: Destination[]) {
  const rows = models.map(({ name, model, provider, base_url }) => {
    const typed = base_url ?? providers.find((known) => known.provider === provider)?.base_url ?? "";
    const covering = given.filter((destination) => destination.model === model && isAt(typed, destination));
    // Hide the URL's query, which can hold a token.
    return { name, url: covering[0]?.url ?? typed.replace(/\?.*/, ""), covering };
  });
  return {
    models: rows.map(({ name, url, covering }) => ({ name, url, approval: covering[0] })),
    lapsed: given.filter((destination) => !rows.some(({ covering }) => covering.includes(destination))),
  };
}
