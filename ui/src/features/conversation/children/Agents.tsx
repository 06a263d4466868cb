// The tab that lists a session's child agents, starting with those that the user's own cells launched.
import { useChildrenOf } from "@/entities/session/children";
import { useOpenId } from "@/entities/session/store";
import { strings } from "./strings";
import { Tree } from "./Tree";

export function Agents() {
  const top = useChildrenOf(useOpenId());
  const groups = [
    { title: strings.ofCells, agents: top.filter((child) => child.root_turn_id === null) },
    { title: strings.ofTurns, agents: top.filter((child) => child.root_turn_id !== null) },
  ].filter(({ agents }) => agents.length > 0);
  return (
    <div className="agents">
      {top.length === 0 && <p className="hint">{strings.none}</p>}
      {groups.map(({ title, agents }) => (
        <section key={title}>
          <h2 className="eyebrow">{title}</h2>
          <Tree agents={agents} />
        </section>
      ))}
    </div>
  );
}
