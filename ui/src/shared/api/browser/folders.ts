// The server's folders, and the request to choose one that `FolderDialog` answers.
import { create } from "zustand";
import { request } from "./http";

export interface FolderListing {
  path: string;
  parent: string | null;
  folders: { name: string; path: string }[];
  is_cut: boolean;
}

export interface FolderRequest {
  title: string;
  answer: (path: string | null) => void;
}

export const useFolderRequest = create<FolderRequest | null>(() => null);

/** By default, the folder in which the server was started. */
export const listFolder = (path: string | null) => request<FolderListing>("GET", "api/folders", path ? { path } : {});

export const pickFolder = (title: string) =>
  new Promise<string | null>((answer) => useFolderRequest.setState({ title, answer }, true)).finally(() =>
    useFolderRequest.setState(null, true),
  );
