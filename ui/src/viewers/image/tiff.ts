// Draws the first page of a TIFF, which most webviews cannot.
import { decode } from "tiff";
import { messageOf } from "../../api/refusal";
import { strings } from "../strings";

const MOST_PIXELS = 64e6;
const RGB = 2;
const PALETTE = 3;

export function drawTiff(bytes: Uint8Array): { src: string; notes: string[] } {
  try {
    return draw(bytes);
  } catch (error) {
    throw new Error(strings.badTiff(messageOf(error)), { cause: error });
  }
}

function draw(bytes: Uint8Array) {
  const pages = decode(bytes, { ignoreImageData: true });
  if ((pages[0]?.size ?? 0) > MOST_PIXELS) throw new Error(strings.manyPixels(MOST_PIXELS));
  const [page] = decode(bytes, { pages: [0] });
  if (!page) throw new Error(strings.empty);
  const { width, height, data, components, bitsPerSample, type, palette } = page;
  const notes = pages.length > 1 ? [strings.firstPage(pages.length)] : [];

  // A camera's 12 bits in a 16-bit file would look black unless stretched.
  let [least, most] = [0, 2 ** bitsPerSample - 1];
  if (bitsPerSample > 8 && type !== PALETTE) {
    [least, most] = [Infinity, -Infinity];
    for (const value of data)
      if (Number.isFinite(value)) [least, most] = [Math.min(least, value), Math.max(most, value)];
    notes.push(strings.stretched(bitsPerSample, least, most));
  }
  const level = (at: number) => (((data[at] ?? 0) - least) / (most - least || 1)) * 255;
  const pixels = new ImageData(width, height);
  for (let pixel = 0; pixel < width * height; pixel++) {
    const at = pixel * components;
    const colour = type === PALETTE ? palette?.[data[at] ?? 0] : undefined;
    for (let channel = 0; channel < 3; channel++) {
      pixels.data[pixel * 4 + channel] = colour
        ? (colour[channel] ?? 0) / 257
        : level(at + (type === RGB ? channel : 0));
    }
    pixels.data[pixel * 4 + 3] = page.alpha ? level(at + components - 1) : 255;
  }
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  return { src: canvas.toDataURL(), notes };
}
