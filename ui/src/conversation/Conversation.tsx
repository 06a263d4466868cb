// The pane in which questions are asked and answered.
import { useRef } from "react";
import { Boundary } from "../design/Boundary";
import { Feed, type FeedHandle } from "../design/Feed";
import { ExportMenu } from "../exchange/ExportMenu";
import { ExportOutcome } from "../exchange/ExportOutcome";
import { PlanUnderway } from "../plans/PlanUnderway";
import { Destination } from "../reach/Destination";
import { Permissions } from "../requests/Permissions";
import { useOpenId, useOpenSession } from "../sessions/store";
import { titleOf } from "../sessions/strings";
import { attempt } from "../state/notices";
import { ForkButton } from "../undo/ForkButton";
import { Composer } from "./Composer";
import "./conversation.css";
import { loadTurns, useHistory } from "./store";
import { strings } from "./strings";
import { TurnView } from "./TurnView";
import { Welcome } from "./Welcome";

export function Conversation() {
  const openId = useOpenId();
  const session = useOpenSession();
  const { exchanges, next, loaded } = useHistory();
  const feed = useRef<FeedHandle>(null);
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
        <Feed key={openId} ref={feed}>
          {next !== null && (
            <button
              className="button quiet"
              onClick={() => feed.current && attempt(feed.current.prepend(() => loadTurns(next)))}
            >
              {strings.earlier}
            </button>
          )}
          {exchanges.map((exchange, index) => (
            <Boundary key={exchange.turn.turn_id}>
              <TurnView exchange={exchange} last={index === exchanges.length - 1} />
            </Boundary>
          ))}
        </Feed>
      )}
      <PlanUnderway />
      <Permissions />
      <Composer onSend={() => feed.current?.follow()} />
      <Destination />
    </section>
  );
}
