// One database or search engine in the settings, which expands to edit its address and key.
import { Pencil } from "lucide-react";
import { useRef, useState } from "react";
import { call } from "@/shared/api/backend";
import type { SaveService, Service } from "@/shared/api/bindings";
import { IconButton } from "@/shared/design/IconButton";
import { Form } from "@/shared/forms/Form";
import { FormFooter } from "@/shared/forms/FormFooter";
import { useAction } from "@/shared/forms/useAction";
import { strings } from "./strings";

const words = strings.services;

export function ServiceRow({ service }: { service: Service }) {
  const { name, label, base_url, default_url, has_key } = service;
  const [editing, setEditing] = useState(false);
  const toggle = useRef<HTMLButtonElement>(null);
  function close() {
    setEditing(false);
    toggle.current?.focus();
  }
  return (
    <div className="service" data-name={name}>
      <header>
        <strong>{label}</strong>
        <span className="hint truncate spacer">{base_url ?? default_url ?? words.noAddress}</span>
        {base_url !== null && default_url !== null && <span className="tag">{words.ownAddress}</span>}
        {has_key && <span className="tag">{words.hasKey}</span>}
        <IconButton
          ref={toggle}
          icon={Pencil}
          label={words.edit(label)}
          aria-expanded={editing}
          onClick={() => setEditing(!editing)}
        />
      </header>
      {editing && <ServiceForm service={service} onDone={close} />}
    </div>
  );
}

function ServiceForm({ service, onDone }: { service: Service; onDone: () => void }) {
  const [address, setAddress] = useState(service.base_url ?? "");
  const [key, setKey] = useState("");
  const { busy, start, outcome } = useAction();
  const save = (change: Omit<SaveService, "name">) => call("save_service", { name: service.name, ...change });
  return (
    <Form
      spellCheck={false}
      autoCapitalize="off"
      onSubmit={() => start(save({ base_url: address.trim(), api_key: key.trim() || null }).then(onDone))}
    >
      <label className="field">
        {words.address}
        <input
          className="input"
          name="base_url"
          autoFocus
          placeholder={service.default_url ?? words.addressExample}
          value={address}
          onChange={(event) => setAddress(event.target.value)}
        />
      </label>
      {service.takes_key && (
        <label className="field">
          {words.key}
          <input
            className="input"
            name="api_key"
            type="password"
            autoComplete="off"
            placeholder={service.has_key ? words.keyKept : undefined}
            value={key}
            onChange={(event) => setKey(event.target.value)}
          />
        </label>
      )}
      <FormFooter outcome={outcome}>
        {service.has_key && (
          <button type="button" className="button quiet small" onClick={() => start(save({ api_key: "" }))}>
            {words.removeKey}
          </button>
        )}
        <span className="spacer" />
        <button type="button" className="button small" onClick={onDone}>
          {words.cancel}
        </button>
        <button className="button small primary" disabled={busy}>
          {words.save}
        </button>
      </FormFooter>
    </Form>
  );
}
