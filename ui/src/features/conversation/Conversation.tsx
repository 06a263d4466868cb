// The pane in which questions are asked and answered.
import { useMemo, useRef } from "react";
import { useOpenId, useOpenSession } from "@/entities/session/store";
import { titleOf } from "@/entities/session/title";
import { rowsOf } from "@/entities/turn/rows";
import { loadEarlier, revealed, useHistory } from "@/entities/turn/store";
import { ExportMenu } from "@/features/exchange/ExportMenu";
import { ExportOutcome } from "@/features/exchange/ExportOutcome";
import { LongFeed, type LongFeedHandle } from "@/shared/design/LongFeed";
import { attempt } from "@/shared/state/notices";
import { Composer } from "./Composer";
import "./conversation.css";
import { Destination } from "./destination/Destination";
import { Permissions } from "./permissions/Permissions";
import { PlanUnderway } from "./plans/PlanUnderway";
import { strings } from "./strings";
import { TurnRow } from "./TurnRow";
import { ForkButton } from "./undo/ForkButton";
import { Welcome } from "./Welcome";

const USUAL_ROW_PX = 160;

export function Conversation() {
  const openId = useOpenId();
  const session = useOpenSession();
  const { exchanges, next, split, loaded } = useHistory();
  const rows = useMemo(() => rowsOf({ exchanges, next, split }), [exchanges, next, split]);
  const keys = useMemo(() => rows.map((row) => row.key), [rows]);
  const { target } = revealed.useTarget();
  const feed = useRef<LongFeedHandle>(null);
  return (
    <section className="pane conversation" aria-label={strings.pane}>
      <header className="pane-header">
        <h1 className="truncate">{session ? titleOf(session) : strings.pane}</h1>
        <span className="spacer" />
        {session && <ForkButton sessionId={session.session_id} />}
        {session && <ExportMenu session={session} />}
      </header>
      <ExportOutcome />
      {exchanges.length === 0 ? (
        <div className="pane-empty">{(loaded || openId === null) && <Welcome />}</div>
      ) : (
        <LongFeed
          key={openId}
          ref={feed}
          keys={keys}
          usualHeight={USUAL_ROW_PX}
          target={target}
          onNearTop={() => attempt(loadEarlier())}
        >
          {(index) => {
            const row = rows[index];
            return (
              row && (
                <TurnRow exchange={row.exchange} from={row.from} to={row.to} last={row.exchange === exchanges.at(-1)} />
              )
            );
          }}
        </LongFeed>
      )}
      <PlanUnderway />
      <Permissions />
      <Composer onSend={() => feed.current?.follow()} />
      <Destination />
    </section>
  );
}
