// Carries calls and events over a WebSocket, and resumes where it left off when the socket is lost.
import { create } from "zustand";
import type { AppEvent, ErrorKind, Refusal } from "../bindings";
import { isRefusal } from "../refusal";
import { Frames, isCount } from "./frames";
import { pause, request, token, urlOf } from "./http";
import { strings } from "./strings";

/** The server sends a frame at least every five seconds. */
const SILENCE_MS = 20_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;
/** If this many sockets fail before the first has opened, a proxy does not let them through. */
const FIRST_TRIES = 4;

/** `refused` means that the server no longer takes the token, as after a restart. */
export const useConnection = create<"starting" | "open" | "lost" | "refused">(() => "starting");

type Incoming =
  | { id?: undefined; method: string; params: AppEvent }
  | { id: number; result?: unknown; error?: { message: string; data?: { kind?: ErrorKind } } };

interface PendingCall {
  resolve: (result: unknown) => void;
  reject: (refusal: unknown) => void;
  /** The server has the call once it has confirmed this many frames. */
  lastFrame: number;
}

export const listeners = {
  event: (event: AppEvent): void => void event,
  /** The page has missed events for good, so what it shows is out of date. Calls still work. */
  outOfDate: (): void => undefined,
};

const pending = new Map<number, PendingCall>();
let lastId = 0;
let frames = new Frames();
/** Set while frames can be sent. */
let socket: WebSocket | null = null;
/** The server's name for this page. */
let tab = "";
let running: Promise<never> | undefined;

/** While the connection is lost, a call waits for it. */
export function send(method: string, params: unknown): Promise<unknown> {
  running ??= stayConnected();
  const id = ++lastId;
  for (const frame of frames.add(JSON.stringify({ jsonrpc: "2.0", id, method, params }))) socket?.send(frame);
  if (useConnection.getState() === "starting") running.catch((error: unknown) => pending.get(id)?.reject(error));
  return new Promise((resolve, reject) => pending.set(id, { resolve, reject, lastFrame: frames.added }));
}

/** Gives the server's name for this page, once the connection is open. */
export async function connectedTab(): Promise<string> {
  while (useConnection.getState() !== "open") await pause(FIRST_RETRY_MS);
  return tab;
}

const openTab = async () => (await request<{ tab: string }>("POST", "api/tabs")).tab;

/** Rejects only if the first connection fails. */
async function stayConnected(): Promise<never> {
  tab = await openTab();
  for (let failures = 0; ; failures++) {
    if (await carryFrames()) failures = 0;
    if (useConnection.getState() === "starting" && failures >= FIRST_TRIES) throw new Error(strings.noWebSocket);
    if (useConnection.getState() === "open") useConnection.setState("lost", true);
    await pause(Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS));
    if (useConnection.getState() === "starting") continue;
    // A browser does not say why a WebSocket was refused.
    await checkTab().then(
      () => useConnection.setState("lost", true),
      (error: unknown) => useConnection.setState(isRefusal(error, "denied") ? "refused" : "lost", true),
    );
  }
}

async function checkTab() {
  try {
    await request("GET", `api/tabs/${tab}`, {}, { signal: AbortSignal.timeout(SILENCE_MS) });
  } catch (error) {
    if (!isRefusal(error, "not_found")) throw error;
    tab = await openTab();
    abandonCalls();
    listeners.outOfDate();
  }
}

/**
 * No call is sent again, since it may have run. One that the server is not known to have got is refused, which puts its
 * text back into its field. The others stay unanswered, and the reloaded page shows what became of them.
 */
function abandonCalls() {
  const refusal: Refusal = { kind: "unavailable", message: strings.notSent };
  for (const { lastFrame, reject } of pending.values()) if (lastFrame > frames.confirmed) reject(refusal);
  pending.clear();
  frames = new Frames();
}

/** Ends when the socket does, and says whether it had opened. */
function carryFrames(): Promise<boolean> {
  const url = urlOf(`api/tabs/${tab}/socket`, { received: frames.received });
  url.protocol = url.protocol.replace("http", "ws");
  const next = new WebSocket(url, ["assay", `token.${token()}`]);
  return new Promise((resolve) => {
    let silence = setTimeout(end, SILENCE_MS);
    function end() {
      clearTimeout(silence);
      next.onmessage = next.onclose = null;
      next.close();
      resolve(socket === next);
      socket = null;
    }
    next.onclose = end;
    next.onmessage = ({ data }: MessageEvent<string>) => {
      clearTimeout(silence);
      silence = setTimeout(end, SILENCE_MS);
      if (isCount(data)) return answerCount(next, Number(data));
      const message = frames.receive(data);
      if (message !== null) dispatch(JSON.parse(message) as Incoming);
    };
  });
}

/** The first count on a socket says where to go on from. */
function answerCount(from: WebSocket, count: number) {
  frames.confirm(count);
  from.send(String(frames.received));
  if (socket === from) return;
  socket = from;
  for (const frame of frames.unconfirmed) from.send(frame);
  useConnection.setState("open", true);
}

function dispatch(message: Incoming) {
  if (message.id === undefined) {
    if (message.params.type === "events_missed") listeners.outOfDate();
    else listeners.event(message.params);
    return;
  }
  const call = pending.get(message.id);
  pending.delete(message.id);
  if (message.error) call?.reject({ kind: message.error.data?.kind ?? "invalid", message: message.error.message });
  else call?.resolve(message.result);
}
