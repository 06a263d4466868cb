// A dialog with a search field and a list of results, navigated with the arrow keys.
import { Search } from "lucide-react";
import { useEffect, useId, useLayoutEffect, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import "./finder.css";
import { isComposing } from "./keys";

export interface Option {
  key: string;
  content: ReactNode;
  onChoose: () => void;
  /** Choosing it leaves the dialog open. */
  keepOpen?: boolean;
}

interface Props {
  title: string;
  hint: string;
  query: string;
  options: Option[];
  /** Shown under the list. */
  status?: ReactNode;
  /** The options are those of an earlier query, so Enter must not take one. */
  stale?: boolean;
  onQuery: (query: string) => void;
  onClose: () => void;
}

const STEPS: Partial<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };

export function Finder({ title, hint, query, options, status, stale, onQuery, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const [requestedIndex, setRequestedIndex] = useState(0);
  const active = Math.min(requestedIndex, options.length - 1);

  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // The browser restores the focus only on `close()`.
    return () => element?.close();
  }, []);
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active]);

  function choose(option: Option | undefined) {
    if (!option) return;
    // Close first, so that the chosen action can move the focus.
    if (!option.keepOpen) dialog.current?.close();
    option.onChoose();
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (isComposing(event.nativeEvent) || (step === undefined && event.key !== "Enter")) return;
    event.preventDefault();
    if (step !== undefined) setRequestedIndex(Math.max(0, Math.min(active + step, options.length - 1)));
    else if (!stale) choose(options[active]);
  }

  return (
    <dialog
      ref={dialog}
      className="finder"
      aria-label={title}
      onClose={onClose}
      onClick={(event) => event.target === event.currentTarget && event.currentTarget.close()}
    >
      <label className="finder-field">
        <Search />
        <input
          role="combobox"
          aria-label={title}
          aria-expanded={options.length > 0}
          aria-controls={id}
          aria-autocomplete="list"
          aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
          placeholder={hint}
          spellCheck={false}
          value={query}
          onChange={(event) => {
            setRequestedIndex(0);
            onQuery(event.target.value);
          }}
          onKeyDown={onKeyDown}
        />
      </label>
      <ul id={id} role="listbox" aria-label={title} aria-busy={stale} hidden={options.length === 0}>
        {options.map((option, index) => (
          <li
            key={option.key}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === active}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => choose(option)}
          >
            {option.content}
          </li>
        ))}
      </ul>
      <div className="hint" role="status">
        {status}
      </div>
    </dialog>
  );
}
