// Lists what a session package will hold, and lets the user leave some of it out.
import { useEffect, useState } from "react";
import { call } from "../api/backend";
import type { PackageContents, PackagedFile, Session } from "../api/bindings";
import { messageOf } from "../api/refusal";
import { Callout } from "../design/Callout";
import { Dialog } from "../design/Dialog";
import { formatBytes } from "../design/quantities";
import { Spinner } from "../design/Spinner";
import { strings as common } from "../design/strings";
import { attempt } from "../state/notices";
import { exportPackage, useExportQuestions } from "./exporting";
import { strings } from "./strings";

const FILES_AT_ONCE = 500;

const close = () => useExportQuestions.setState({ packaged: null });

export function PackageDialog() {
  const session = useExportQuestions(({ packaged }) => packaged);
  return session && <Contents session={session} />;
}

function Contents({ session }: { session: Session }) {
  const [contents, setContents] = useState<PackageContents>();
  const [failure, setFailure] = useState<string>();
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const [withEarlier, setWithEarlier] = useState(true);
  const { session_id } = session;
  useEffect(() => {
    call("preview_package", { session_id }).then(setContents, (error: unknown) => setFailure(messageOf(error)));
  }, [session_id]);

  function save() {
    close();
    attempt(exportPackage(session, { earlier_versions: withEarlier, leave_out: leftOut }));
  }

  const hasEarlier = contents && (contents.earlier_runs > 0 || contents.files.some((it) => it.earlier_versions > 0));
  return (
    <Dialog title={strings.formats.package.label} className="package-contents" onClose={close}>
      <div className="package-body">
        {failure !== undefined && <Callout tone="error">{failure}</Callout>}
        {!contents && failure === undefined && <Spinner label={strings.listing} />}
        {contents && (
          <>
            <p>{strings.holds(contents.turns, contents.cells, contents.files.length - leftOut.length)}</p>
            <FileList files={contents.files} withEarlier={withEarlier} leftOut={leftOut} onChange={setLeftOut} />
            {hasEarlier && (
              <label>
                <input type="checkbox" checked={withEarlier} onChange={() => setWithEarlier(!withEarlier)} />
                {strings.withEarlier(contents.earlier_runs)}
              </label>
            )}
            {[...contents.notes, strings.secretsAreMasked].map((note) => (
              <p key={note} className="hint">
                {note}
              </p>
            ))}
          </>
        )}
      </div>
      <footer className="actions">
        <button className="button" onClick={close}>
          {common.cancel}
        </button>
        <button className="button primary" disabled={!contents} onClick={save}>
          {strings.savePackage}
        </button>
      </footer>
    </Dialog>
  );
}

interface FileListProps {
  files: PackagedFile[];
  withEarlier: boolean;
  leftOut: string[];
  onChange: (leftOut: string[]) => void;
}

function FileList({ files, withEarlier, leftOut, onChange }: FileListProps) {
  const [shown, setShown] = useState(FILES_AT_ONCE);
  if (files.length === 0) return null;
  const toggle = (path: string) =>
    onChange(leftOut.includes(path) ? leftOut.filter((other) => other !== path) : [...leftOut, path]);
  return (
    <ul className="package-files">
      {files.slice(0, shown).map(({ path, size, earlier_versions }) => (
        <li key={path}>
          <label>
            <input type="checkbox" checked={!leftOut.includes(path)} onChange={() => toggle(path)} />
            <span className="truncate" title={path}>
              {path}
            </span>
            <span className="spacer" />
            {withEarlier && earlier_versions > 0 && <small>{strings.earlierVersions(earlier_versions)}</small>}
            <small>{formatBytes(size)}</small>
          </label>
        </li>
      ))}
      {files.length > shown && (
        <li>
          <button className="button quiet small" onClick={() => setShown(shown + FILES_AT_ONCE)}>
            {strings.moreFiles(files.length - shown)}
          </button>
        </li>
      )}
    </ul>
  );
}
