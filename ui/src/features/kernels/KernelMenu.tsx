// One kernel: its state, start, restart and stop, and its environment.
import { ChevronDown, Moon, Play, Power, RotateCcw, Settings2 } from "lucide-react";
import { useState } from "react";
import { strings as cellStrings } from "@/entities/cell/strings";
import { useEnvironments } from "@/entities/kernel/environments";
import { chooseEnvironment } from "@/entities/kernel/store";
import { runInSession, useOpenSession } from "@/entities/session/store";
import { showSettings } from "@/entities/settings/store";
import { call } from "@/shared/api/backend";
import type { Kernel, Language } from "@/shared/api/bindings";
import { Confirm } from "@/shared/design/Confirm";
import { Menu, MenuItem } from "@/shared/design/Menu";
import { strings as sandboxStrings } from "./sandbox/strings";
import { clearKernel } from "./sleep/ConfirmClear";
import { strings as sleepStrings } from "./sleep/strings";
import { strings } from "./strings";

export function KernelMenu({ language, kernel }: { language: Language; kernel: Kernel | undefined }) {
  const [switchingTo, setSwitchingTo] = useState<string | null>(null);
  const state = kernel?.state ?? "none";
  const alive = state !== "none";
  const failed = !alive && Boolean(kernel?.error);
  const name = cellStrings.syntax[language];
  const version = kernel?.environment?.runtime_version.match(/\d+\.\d+/)?.[0];
  const send = (command: "start_kernel" | "sleep_kernel") => () =>
    runInSession((session_id) => call(command, { session_id, language }));
  const choose = (environment: string) => runInSession(() => chooseEnvironment(environment));

  const trigger = (
    <>
      <span className="kernel-light" data-state={failed ? "failed" : state} />
      <strong>{version ? `${name} ${version}` : name}</strong>
      <span className="kernel-state truncate" role="status">
        {failed ? strings.ended : (strings.state[state] ?? state)}
      </span>
      <ChevronDown />
    </>
  );
  return (
    <>
      <Menu label={strings.menu(name)} className={`button small kernel ${language}`} trigger={trigger}>
        {state === "asleep" && (
          <MenuItem
            icon={Play}
            label={sleepStrings.wake}
            detail={kernel?.snapshot ? sleepStrings.saved(kernel.snapshot) : undefined}
            onSelect={send("start_kernel")}
          />
        )}
        {alive && state !== "asleep" && (
          <MenuItem
            icon={Moon}
            label={sleepStrings.sleep}
            detail={sleepStrings.sleepDetail}
            onSelect={send("sleep_kernel")}
          />
        )}
        {alive ? (
          <MenuItem
            icon={RotateCcw}
            label={strings.restart}
            detail={strings.clears}
            onSelect={() => clearKernel("restart_kernel", language)}
          />
        ) : (
          <MenuItem icon={Play} label={strings.start} onSelect={send("start_kernel")} />
        )}
        <MenuItem
          icon={Power}
          label={strings.stop}
          disabled={!alive}
          onSelect={() => clearKernel("stop_kernel", language)}
        />
        <hr />
        <p className="eyebrow">{strings.environment}</p>
        <Environments language={language} onChoose={alive ? setSwitchingTo : choose} />
        <MenuItem icon={Settings2} label={strings.chooseInterpreter} onSelect={() => showSettings("environments")} />
        {alive && state !== "asleep" && kernel && <p className="hint">{sandboxStrings.inForce(kernel.sandbox)}</p>}
      </Menu>
      {switchingTo !== null && (
        <Confirm
          title={strings.switchTitle}
          action={strings.switch}
          onConfirm={() => choose(switchingTo)}
          onClose={() => setSwitchingTo(null)}
        >
          {strings.switchText(switchingTo)}
        </Confirm>
      )}
    </>
  );
}

/** Many environments are named after their path or version, which the label then does not repeat. */
function labelOf(name: string, version: string | null, interpreter: string): string {
  if (version === null || name.includes(version)) return name;
  return name === interpreter ? version : `${name} · ${version}`;
}

function Environments({ language, onChoose }: { language: Language; onChoose: (name: string) => void }) {
  const session = useOpenSession();
  const chosen = language === "r" ? session?.runtime_env_r : session?.runtime_env;
  const environments = useEnvironments()?.filter((environment) => environment.language === language);
  if (!environments?.length) return <p className="hint">{environments ? strings.noEnvironments : strings.searching}</p>;
  return environments.map(({ name, version, interpreter }) => (
    <MenuItem
      key={name}
      label={labelOf(name, version, interpreter)}
      detail={interpreter}
      checked={name === chosen}
      onSelect={() => name !== chosen && onChoose(name)}
    />
  ));
}
