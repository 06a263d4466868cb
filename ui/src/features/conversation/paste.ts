// Saves pasted images in the workspace, and names them in the question.
import { recordAdded } from "@/entities/file/addedFiles";
import { draftOf, setDraft } from "@/entities/session/drafts";
import { ensureSession } from "@/entities/session/store";
import { strings } from "@/features/files/strings";
import { call } from "@/shared/api/backend";
import { withMention } from "./mentions/mention";

/** In base64 it must fit into one request of 64 MiB. */
const MAX_BYTES = 45_000_000;

const isImage = (type: string) => type.startsWith("image/");

async function imagesIn(clipboard: DataTransfer): Promise<Blob[]> {
  // A spreadsheet copies a picture of its cells along with their text.
  if (clipboard.getData("text/plain") !== "") return [];
  const files = [...clipboard.files].filter((file) => isImage(file.type));
  if (files.length > 0) return files;
  // WebKitGTK leaves images out of the event, but lets the clipboard be read while it lasts.
  const items = await navigator.clipboard.read().catch(() => []);
  return Promise.all(
    items.flatMap((item) =>
      item.types
        .filter(isImage)
        .slice(0, 1)
        .map((type) => item.getType(type)),
    ),
  );
}

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

export async function pasteImages(clipboard: DataTransfer) {
  for (const image of await imagesIn(clipboard)) {
    if (image.size > MAX_BYTES) throw new Error(strings.pasteTooLarge(MAX_BYTES));
    const session_id = await ensureSession();
    const name = `${strings.pastedName}.${/^image\/(\w+)/.exec(image.type)?.[1] ?? "png"}`;
    const { files } = await call("paste_file", { session_id, name, base64: await base64Of(image) });
    recordAdded(session_id, { files });
    setDraft(session_id, "question", files.reduce(withMention, draftOf(session_id, "question")));
  }
}
