// Lists the models of local servers that are already running, each of which can be added with one click.
import { Check, Plus } from "lucide-react";
import { useState } from "react";
import { saveModel, updateSettings } from "@/entities/settings/store";
import { call } from "@/shared/api/backend";
import type { LocalServer, Settings } from "@/shared/api/bindings";
import { Form } from "@/shared/forms/Form";
import { useAction } from "@/shared/forms/useAction";
import { useFetched } from "@/shared/forms/useFetched";
import { strings } from "./strings";

const words = strings.local;
const find = () => call("find_local_models", {});

export function LocalModels({ settings, onDone }: { settings: Settings; onDone: () => void }) {
  const [searchCount, setSearchCount] = useState(0);
  const [addresses, setAddresses] = useState<string | null>(null);
  const { value: found, loading, failure } = useFetched(find, searchCount);
  const { busy, start, outcome } = useAction();
  const searchAgain = () => setSearchCount((count) => count + 1);
  const add = ({ provider, base_url }: LocalServer, model: string) =>
    start(saveModel({ provider, base_url, model }).then(onDone));

  async function saveAddresses(text: string) {
    await updateSettings({ local_servers: text.split("\n") });
    setAddresses(null);
    searchAgain();
  }

  return (
    <section className="local-models">
      <header>
        <h3 className="spacer">{words.title}</h3>
        {addresses === null && (
          <button className="button quiet small" onClick={() => setAddresses(settings.local_servers.join("\n"))}>
            {words.change}
          </button>
        )}
        <button className="button quiet small" disabled={loading} onClick={searchAgain}>
          {words.again}
        </button>
      </header>
      {failure}
      {!found?.servers.length && !failure && <p className="hint">{loading ? words.searching : words.none}</p>}
      {found?.servers.map((server) => (
        <div key={server.base_url} className="setting-row local-server">
          <span className="truncate">
            <strong>{server.label}</strong> <span className="hint">{server.base_url}</span>
          </span>
          <div className="offered">
            {server.models.length === 0 && <p className="hint">{words.empty}</p>}
            {server.models.map((model) => {
              const added = settings.models.some(
                (saved) => saved.model === model && saved.base_url === server.base_url,
              );
              return (
                <button
                  key={model}
                  className="chip"
                  title={added ? words.added : words.use(model)}
                  disabled={added || busy}
                  onClick={() => add(server, model)}
                >
                  {added ? <Check /> : <Plus />}
                  <span className="truncate">{model}</span>
                </button>
              );
            })}
          </div>
        </div>
      ))}
      {addresses !== null && (
        <Form onSubmit={() => start(saveAddresses(addresses))}>
          <label className="field">
            {words.addresses}
            <textarea
              className="input code"
              name="local_servers"
              rows={3}
              autoFocus
              spellCheck={false}
              value={addresses}
              onChange={(event) => setAddresses(event.target.value)}
            />
          </label>
          <footer className="actions">
            <button type="button" className="button" onClick={() => setAddresses(null)}>
              {strings.cancel}
            </button>
            <button className="button" disabled={busy}>
              {words.saveAndLook}
            </button>
          </footer>
        </Form>
      )}
      {outcome}
    </section>
  );
}
