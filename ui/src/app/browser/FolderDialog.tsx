// Chooses a folder on the server, which the browser's own picker cannot show.
import { CornerLeftUp, Folder } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { listFolder, useFolderRequest, type FolderListing, type FolderRequest } from "@/shared/api/browser/folders";
import { messageOf } from "@/shared/api/refusal";
import { arrowKeyNavigation } from "@/shared/design/arrows";
import { Callout } from "@/shared/design/Callout";
import { Dialog } from "@/shared/design/Dialog";
import { Form } from "@/shared/forms/Form";
import "./browser.css";
import { strings } from "./strings";

export function FolderDialog() {
  const request = useFolderRequest();
  return request && <FolderChooser {...request} />;
}

function FolderChooser({ title, answer }: FolderRequest) {
  const [listing, setListing] = useState<FolderListing>();
  /** Null while the field shows the listed folder. */
  const [typed, setTyped] = useState<string | null>(null);
  const [failure, setFailure] = useState<string | null>(null);
  const field = useRef<HTMLInputElement>(null);
  const path = typed ?? listing?.path ?? "";

  const showFailure = (error: unknown) => setFailure(messageOf(error));
  function show(folder: string) {
    listFolder(folder).then((found) => {
      setListing(found);
      setTyped(null);
      setFailure(null);
      // The button that was pressed is about to leave the page.
      field.current?.focus();
    }, showFailure);
  }
  const choose = () => listFolder(path).then((found) => answer(found.path), showFailure);

  useEffect(() => {
    listFolder(null).then(setListing, (error: unknown) => setFailure(messageOf(error)));
  }, []);

  const parent = listing?.parent ?? null;
  return (
    <Dialog title={title} className="sheet folder-dialog" onClose={() => answer(null)}>
      <Form className="sheet-body" onSubmit={() => show(path)}>
        <label>
          {strings.folderOnServer}
          <input
            ref={field}
            className="input"
            name="folder"
            spellCheck={false}
            value={path}
            onChange={(event) => setTyped(event.target.value)}
          />
        </label>
        <ul aria-label={strings.folders} onKeyDown={arrowKeyNavigation("button")}>
          {parent !== null && (
            <li>
              <button type="button" onClick={() => show(parent)}>
                <CornerLeftUp />
                {strings.parentFolder}
              </button>
            </li>
          )}
          {listing?.folders.map((folder) => (
            <li key={folder.path}>
              <button type="button" onClick={() => show(folder.path)}>
                <Folder />
                <span className="truncate">{folder.name}</span>
              </button>
            </li>
          ))}
        </ul>
        {listing?.is_cut && <p className="hint">{strings.moreFolders}</p>}
        {failure !== null && <Callout tone="error">{failure}</Callout>}
        <footer className="actions">
          <button type="button" className="button" onClick={() => answer(null)}>
            {strings.cancel}
          </button>
          <button type="button" className="button primary" disabled={path === ""} onClick={() => void choose()}>
            {strings.chooseFolder}
          </button>
        </footer>
      </Form>
    </Dialog>
  );
}
