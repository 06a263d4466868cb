// Where an error came from: the user's own lines, and on request the calls inside libraries.
import { useState } from "react";
import { strings } from "./strings";
import { Terminal } from "./Terminal";
import { coloured, countLibraryFrames, joined, withoutLibraryFrames } from "./traceback";

export function ErrorTrace({ ename, traceback }: { ename: string; traceback: string[] }) {
  const [whole, setWhole] = useState(false);
  const text = joined(traceback);
  const hidden = whole ? 0 : countLibraryFrames(text);
  return (
    <>
      <Terminal text={coloured(ename, whole ? text : withoutLibraryFrames(text))} />
      {hidden > 0 && (
        <button className="link-button" onClick={() => setWhole(true)}>
          {strings.libraryCalls(hidden)}
        </button>
      )}
    </>
  );
}
