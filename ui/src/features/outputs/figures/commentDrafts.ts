// Unsent comments on figures. Each is kept until its turn has started.
import { persistedFileStore } from "@/entities/file/persistedFileStore";
import type { Region } from "@/shared/api/bindings";

export const useDrafts = persistedFileStore<{ text: string; region?: Region }>("figure-comments", 3);
