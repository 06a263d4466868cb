// The cards that ask for a permission, at the user's own cell that needs it.
import { createContext, use, type ComponentType } from "react";
import { isAskedAtCell, useRequestsAtCells } from "@/entities/notebook/questions";
import { setSelection } from "@/entities/notebook/store";
import { useRequests } from "@/entities/session/requests";
import type { PermissionRequest } from "@/shared/api/bindings";

export type PermissionCard = ComponentType<{
  request: PermissionRequest;
  /** Called after an answer by keyboard, when the focus would go with the card. */
  onKeyAnswer?: () => void;
}>;

interface Asking {
  /** The entry, or the console's cell, that has a question now. */
  entryId: string;
  Card: PermissionCard;
  /** By default the entry is selected. */
  onKeyAnswer?: () => void;
}

export const Questions = createContext<Asking | null>(null);

export function useIsAsking(entryId: string, cellId: string): boolean {
  const wantsInput = useRequests(({ open }) =>
    open.some((request) => "cell_id" in request && request.cell_id === cellId),
  );
  return use(Questions)?.entryId === entryId || wantsInput;
}

export function useHasCards(sessionId: string): boolean {
  const ids = useRequestsAtCells();
  return useRequests(({ open }) => open.some((one) => one.session_id === sessionId && ids.includes(one.request_id)));
}

export function CellQuestions({ sessionId, entryId }: { sessionId: string; entryId: string }) {
  const questions = use(Questions);
  const { open } = useRequests();
  if (questions?.entryId !== entryId) return null;
  return (
    <div className="cell-notes cell-questions">
      {open.map(
        (request) =>
          request.type === "await_permission" &&
          request.session_id === sessionId &&
          isAskedAtCell(request) && (
            <questions.Card
              key={request.request_id}
              request={request}
              onKeyAnswer={questions.onKeyAnswer ?? (() => setSelection(sessionId, { id: entryId }))}
            />
          ),
      )}
    </div>
  );
}
