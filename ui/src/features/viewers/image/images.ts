// Reads an image file into a picture. An SVG is only ever a picture, so its scripts and links do nothing.
import { call } from "@/shared/api/backend";
import { checkedSize, paramsOf, readWhole, type Source } from "../contents";
import { extensionOf } from "../kinds";
import { strings } from "../strings";
import { dataUrl } from "./dataUrl";

/** Most web views cannot draw a TIFF. The backend draws it, just as it does for a saved figure. */
async function readTiff(source: Source, maxBytes: number) {
  const size = await checkedSize(source, maxBytes);
  const { base64, pages, channels, stretch } = await call("draw_tiff", paramsOf(source));
  const notes: string[] = [];
  if (pages > 1) notes.push(strings.firstPage(pages));
  if (channels !== null) notes.push(strings.firstChannel(channels));
  if (stretch) notes.push(strings.stretched(stretch.bits, stretch.least, stretch.most));
  return { src: `data:image/png;base64,${base64}`, size, notes };
}

async function readAsItIs(source: Source, maxBytes: number) {
  const bytes = await readWhole(source, maxBytes);
  const extension = extensionOf(source.path);
  const type = extension === "svg" ? "svg+xml" : extension.replace("jpg", "jpeg");
  return { src: await dataUrl(bytes, `image/${type}`), size: bytes.length, notes: [] };
}

export async function readImage(source: Source, maxBytes: number) {
  const extension = extensionOf(source.path);
  const { src, size, notes } = await (/^tiff?$/.test(extension) ? readTiff : readAsItIs)(source, maxBytes);
  const image = new Image();
  image.src = src;
  await new Promise((resolve, reject) => {
    image.onload = resolve;
    image.onerror = () => reject(new Error(strings.badImage(extension)));
  });
  return { image, size, notes };
}

/** A small copy, so that a long conversation does not hold every picture at full size. */
export function shrink(image: HTMLImageElement, maxPx: number): string {
  const scale = maxPx / Math.max(image.naturalWidth, image.naturalHeight);
  if (scale >= 1 || image.src.startsWith("data:image/svg")) return image.src;
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(image.naturalWidth * scale);
  canvas.height = Math.ceil(image.naturalHeight * scale);
  const context = canvas.getContext("2d");
  if (!context) return image.src;
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}
