// Lists what a session package will hold, and lets the user leave some of it out.
import { useEffect, useState } from "react";
import { call } from "@/shared/api/backend";
import type { PackageContents, Session } from "@/shared/api/bindings";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "@/shared/design/Callout";
import { Dialog } from "@/shared/design/Dialog";
import { Spinner } from "@/shared/design/Spinner";
import { strings as common } from "@/shared/design/strings";
import { runInBackground } from "@/shared/state/notices";
import { exportPackage, useExportPrompts } from "./exporting";
import { FileList } from "./FileList";
import { strings } from "./strings";

const close = () => useExportPrompts.setState({ packaged: null });

export function PackageDialog() {
  const session = useExportPrompts(({ packaged }) => packaged);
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
    runInBackground(exportPackage(session, { earlier_versions: withEarlier, leave_out: leftOut }));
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
