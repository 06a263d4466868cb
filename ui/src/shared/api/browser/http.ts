// The token, and requests to the HTTP routes of `assay web`. Every address is relative, so a path prefix just works.
import type { Refusal } from "../bindings";
import { strings } from "./strings";

type Query = Record<string, string | number>;

/** Storage belongs to one origin, port included. A cookie would go to every server on `localhost`. */
const storageKey = () => `assay-token ${location.pathname}`;
/** For a browser that refuses storage. */
let tokenInAddress = "";

/** Moves the token from the address bar to the storage, so that a bookmark or a copied link does not hold it. */
export function takeTokenFromAddress() {
  const given = new URLSearchParams(location.search).get("token");
  if (given === null) return;
  tokenInAddress = given;
  history.replaceState(null, "", location.pathname);
  try {
    localStorage.setItem(storageKey(), given);
  } catch {
    // The page works until it is reloaded.
  }
}

/** Read anew each time: after a restart of the server, another tab may have stored the new one. */
export function token(): string {
  try {
    return localStorage.getItem(storageKey()) ?? tokenInAddress;
  } catch {
    return tokenInAddress;
  }
}

export function urlOf(path: string, query: Query = {}): URL {
  const url = new URL(path, location.href);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
  return url;
}

/** The server gave no answer of its own, so the request can be tried again. */
export class Unreachable extends Error {}

/** Rejects with a `Refusal`, or with `Unreachable`. */
export async function request<Reply = undefined>(
  method: string,
  path: string,
  query?: Query,
  options?: Pick<RequestInit, "body" | "signal">,
): Promise<Reply> {
  const headers = { "assay-token": token() };
  // A redirect, such as one to a proxy's login page, would take the token along.
  const response = await fetch(urlOf(path, query), { ...options, method, headers, redirect: "error" }).catch(() => {
    options?.signal?.throwIfAborted();
    throw new Unreachable(strings.unreachable);
  });
  if (response.status === 204) return undefined as Reply;
  const body: unknown = await response.json().catch(() => null);
  if (response.ok && body !== null) return body as Reply;
  throw isRefusalBody(body) ? body : new Unreachable(strings.proxyAnswered(response.status));
}

const isRefusalBody = (body: unknown): body is Refusal => typeof body === "object" && body !== null && "kind" in body;

export const pause = (ms: number) => new Promise((done) => setTimeout(done, ms));
