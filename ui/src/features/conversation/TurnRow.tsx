// One row of a turn. The last also has its answer, its files and its ending.
import { memo } from "react";
import { useChildrenOfTurn } from "@/entities/session/children";
import type { Exchange } from "@/shared/api/bindings";
import { Tree } from "./children/Tree";
import { partsOf, type Stretch } from "./parts";
import { PartView } from "./PartView";
import { TurnView } from "./TurnView";

interface Props {
  exchange: Exchange;
  from: number;
  to: number;
  /** Whether the row belongs to the session's last turn. */
  last: boolean;
}

export const TurnRow = memo(function TurnRow({ exchange, from, to, last }: Props) {
  const stretch: Stretch = { ...exchange, from, to };
  return to === exchange.messages.length ? (
    <TurnView exchange={stretch} last={last} />
  ) : (
    <Steps stretch={stretch} last={last} />
  );
});

function Steps({ stretch, last }: { stretch: Stretch; last: boolean }) {
  const { turn } = stretch;
  return (
    <div className="turn continued" data-status={turn.status} data-undone={turn.undo?.is_undone}>
      {partsOf(stretch, useChildrenOfTurn(turn.turn_id)).map((part) =>
        part.kind === "children" ? (
          <Tree key={part.key} agents={part.children} />
        ) : (
          <PartView key={part.key} part={part} exchange={stretch} last={last} />
        ),
      )}
    </div>
  );
}
