// Reads an image file into a picture. An SVG is only ever a picture, so its scripts and links do nothing.
import { readWhole, type Source } from "../contents";
import { dataUrl } from "../decoding";
import { extensionOf } from "../kinds";
import { strings } from "../strings";

export async function readImage(source: Source, most: number) {
  const bytes = await readWhole(source, most);
  const extension = extensionOf(source.path);
  const tiff = /^tiff?$/.test(extension) ? (await import("./tiff")).drawTiff(bytes) : undefined;
  const type = extension === "svg" ? "svg+xml" : extension.replace("jpg", "jpeg");
  const image = new Image();
  image.src = tiff?.src ?? (await dataUrl(bytes, `image/${type}`));
  await new Promise((resolve, reject) => {
    image.onload = resolve;
    image.onerror = () => reject(new Error(strings.badImage(extension)));
  });
  return { image, size: bytes.length, notes: tiff?.notes ?? [] };
}

/** A small copy, so that a long conversation does not hold every picture at full size. */
export function shrink(image: HTMLImageElement, mostPx: number): string {
  const scale = mostPx / Math.max(image.naturalWidth, image.naturalHeight);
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
