// The settings' page for the databases and web search: addresses, keys and a contact.
import { useState } from "react";
import { call } from "@/shared/api/backend";
import type { Service, Settings } from "@/shared/api/bindings";
import { Callout } from "@/shared/design/Callout";
import { SegmentedControl } from "@/shared/design/SegmentedControl";
import { Form } from "@/shared/forms/Form";
import { useAction } from "@/shared/forms/useAction";
import { useFetched } from "@/shared/forms/useFetched";
import { ServiceRow } from "./ServiceRow";
import "./services.css";
import { strings } from "./strings";

const words = strings.services;
const read = () => call("get_services", {});

export function Services({ settings }: { settings: Settings }) {
  // A change to a service arrives as `settings_changed`, so reload when the settings change.
  const { value: services, failure } = useFetched(read, settings);
  const { start, outcome } = useAction();
  if (!services) return failure;
  const engines = services.search_engines;
  const engine = engines.find(({ name }) => name === services.search_engine);
  const setupWarning = engine && missingSetup(engine);
  return (
    <>
      <p className="hint">{words.lead}</p>
      {settings.offline && <Callout tone="info">{words.offline}</Callout>}
      {failure}
      <h3>{words.search}</h3>
      <SegmentedControl
        label={words.engine}
        options={engines.map(({ name }) => name)}
        names={Object.fromEntries(engines.map(({ name, label }) => [name, label]))}
        value={engine?.name ?? ""}
        onChange={(search_engine) => start(call("update_services", { search_engine }))}
      />
      {!engine && <p className="hint">{words.noEngine}</p>}
      {outcome}
      {setupWarning && <Callout tone="warning">{setupWarning}</Callout>}
      <div className="services">
        {engines.map((service) => (
          <ServiceRow key={service.name} service={service} />
        ))}
      </div>
      <h3>{words.databases}</h3>
      <Email saved={services.email ?? ""} />
      <div className="services">
        {services.databases.map((service) => (
          <ServiceRow key={service.name} service={service} />
        ))}
      </div>
    </>
  );
}

function missingSetup({ label, base_url, default_url, takes_key, has_key }: Service): string | null {
  if ((base_url ?? default_url) === null) return words.needsAddress(label);
  return base_url === null && takes_key && !has_key ? words.needsKey(label) : null;
}

function Email({ saved }: { saved: string }) {
  const [typed, setTyped] = useState(saved);
  const { busy, start, clear, outcome } = useAction();
  const email = typed.trim();
  return (
    <Form onSubmit={() => start(call("update_services", { email }).then(() => words.saved))}>
      <div className="field-row">
        <label className="field spacer">
          {words.email}
          <input
            className="input"
            name="email"
            spellCheck={false}
            placeholder={words.emailExample}
            value={typed}
            onChange={(event) => {
              setTyped(event.target.value);
              clear();
            }}
          />
        </label>
        <button className="button" disabled={busy || email === saved}>
          {words.save}
        </button>
      </div>
      {outcome || <p className="hint">{words.emailText}</p>}
    </Form>
  );
}
