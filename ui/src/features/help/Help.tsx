// The Help tab: help on a name, or the manual.
import { SegmentedControl } from "@/shared/design/SegmentedControl";
import { useHelp } from "@/shared/navigation/help";
import "./help.css";
import { Manual } from "./Manual";
import { NameHelp } from "./NameHelp";
import { strings } from "./strings";

const VIEWS = ["name", "manual"] as const;

/** Each view adds its own tools beside the choice, and its body below. */
export function Help() {
  const view = useHelp((help) => help.view);
  return (
    <div className="help">
      <div className="help-bar">
        <SegmentedControl
          label={strings.show}
          options={VIEWS}
          names={strings.views}
          value={view}
          onChange={(chosen) => useHelp.setState({ view: chosen })}
        />
      </div>
      {view === "name" ? <NameHelp /> : <Manual />}
    </div>
  );
}
