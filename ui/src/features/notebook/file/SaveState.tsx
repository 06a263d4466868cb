// Whether the notebook's file is saved. A click saves it now.
import { Check, CircleDot, TriangleAlert } from "lucide-react";
import { useSaveState } from "@/entities/notebook/file";
import "./file.css";
import { strings } from "./strings";

const ICONS = {
  saved: Check,
  unsaved: CircleDot,
  conflict: TriangleAlert,
  damaged: TriangleAlert,
  missing: TriangleAlert,
};

export function SaveState({ sessionId, onSave }: { sessionId: string; onSave: () => void }) {
  const state = useSaveState(sessionId);
  if (state === null) return null;
  const Icon = ICONS[state];
  return (
    <button className="button quiet small save-state" data-state={state} title={strings.saveHint} onClick={onSave}>
      <Icon />
      <span>{strings.states[state]}</span>
    </button>
  );
}
