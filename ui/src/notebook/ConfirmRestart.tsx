// Two presses of a key are too few to lose every variable by.
import { call } from "../api/backend";
import { strings as cellStrings } from "../cells/strings";
import { Confirm } from "../design/Confirm";
import { inSession } from "../sessions/store";
import { select, useRestarting, useSelection } from "./store";
import { strings } from "./strings";

export function ConfirmRestart() {
  const { language } = useRestarting();
  if (language === null) return null;

  function close() {
    useRestarting.setState({ language: null });
    select(useSelection.getState().id);
  }

  return (
    <Confirm
      title={strings.restartTitle(cellStrings.syntax[language])}
      action={strings.restart}
      onConfirm={() => inSession((session_id) => call("restart_kernel", { session_id, language }))}
      onClose={close}
    >
      {strings.restartText}
    </Confirm>
  );
}
