// The settings, and which page of them is on screen.
import { create } from "zustand";
import { call } from "@/shared/api/backend";
import type { ModelDraft, Provider, Settings, UpdateSettings } from "@/shared/api/bindings";

export const PAGES = [
  "models",
  "environments",
  "skills",
  "mcp",
  "services",
  "compute",
  "sandbox",
  "storage",
  "general",
] as const;
export const PROJECT_PAGES = ["project", "memory", "privacy"] as const;
export type SettingsPage = (typeof PAGES)[number] | (typeof PROJECT_PAGES)[number];

interface State {
  settings: Settings | null;
  page: SettingsPage | null;
  /** Whose project pages are shown; null means the open session's project. */
  projectId: string | null;
}

export const useSettingsState = create<State>(() => ({ settings: null, page: null, projectId: null }));

export const useSettings = () => useSettingsState((state) => state.settings);
export const showSettings = (page: SettingsPage | null, projectId: string | null = null) =>
  useSettingsState.setState({ page, projectId });

const storeSettings = (settings: Settings) => useSettingsState.setState({ settings });

export const loadSettings = () => call("get_settings", {}).then(storeSettings);
export const updateSettings = (change: UpdateSettings) => call("update_settings", change).then(storeSettings);
export const saveModel = (draft: ModelDraft) => call("save_model", draft).then(storeSettings);
export const deleteModel = (name: string) => call("delete_model", { name }).then(storeSettings);

export const providerLabel = (settings: Settings, provider: Provider) =>
  settings.providers.find((known) => known.provider === provider)?.label ?? provider;
