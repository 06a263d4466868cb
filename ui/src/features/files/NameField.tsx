// Where a file's name is typed.
import { strings } from "./strings";

/** `onDone` gets null if the user cancels. */
export function NameField({ name, onDone }: { name: string; onDone: (name: string | null) => void }) {
  return (
    <input
      className="input file-name"
      aria-label={strings.name}
      defaultValue={name}
      spellCheck={false}
      autoFocus
      onFocus={({ target }) => target.setSelectionRange(0, name.replace(/(?<=.)\.[^.]*$/, "").length)}
      onBlur={({ target }) => onDone(target.value.trim() || null)}
      onKeyDown={(event) => {
        if (event.key === "Escape") event.currentTarget.value = "";
        if (event.key === "Escape" || event.key === "Enter") event.currentTarget.blur();
      }}
    />
  );
}
