// Temporary folders on the server, through which files are uploaded and exports are downloaded.
import type { Exported } from "../bindings";
import { connectedTab } from "./connection";
import { request, urlOf } from "./http";

export interface Transfer {
  id: string;
  folder: string;
}

/** The transfers that wait for an export, by the path that it is written to. */
const destinations = new Map<string, Transfer>();

export const openTransfer = async (bytes = 0) =>
  request<Transfer>("POST", "api/transfers", { tab: await connectedTab(), bytes });

/** If this fails, the server removes the folder when the tab ends. */
export const removeTransfer = ({ id }: Transfer) => request("DELETE", `api/transfers/${id}`).catch(() => undefined);

export const pathIn = ({ folder }: Transfer, ...parts: string[]) =>
  [folder, ...parts].join(folder.startsWith("/") ? "/" : "\\");

export async function newDestination(name: string): Promise<string> {
  const transfer = await openTransfer();
  const path = pathIn(transfer, name);
  destinations.set(path, transfer);
  return path;
}

export async function downloadExport(destination: string, writing: Promise<Exported>): Promise<Exported> {
  const transfer = destinations.get(destination);
  destinations.delete(destination);
  if (!transfer) return writing;
  try {
    const { notes } = await writing;
    const { name } = await request<{ name: string }>("POST", `api/transfers/${transfer.id}/pack`);
    startDownload(urlOf(`downloads/${transfer.id}`).href, name);
    return { path: name, notes };
  } catch (error) {
    void removeTransfer(transfer);
    throw error;
  }
}

export function startDownload(href: string, name: string) {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
