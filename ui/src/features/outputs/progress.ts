// Recognises the text bars of tqdm and of R's txtProgressBar.

export interface Bar {
  label: string;
  percent: number;
  detail: string;
}

const TQDM = /^(.{0,200}?):? *(\d{1,3})%\|[ #\d\u2588-\u258f]*\| ?(.*)$/;
const R = /^ *\|[= ]+\| +(\d{1,3})%$/;

/** Null unless every line is a bar. */
export function readBars(text: string): Bar[] | null {
  if (text.length > 4000) return null;
  const bars = text
    .split("\n")
    .filter((line) => line.trim() !== "")
    .map(readBar);
  return bars.length > 0 && bars.every((bar) => bar !== null) ? bars : null;
}

function readBar(line: string): Bar | null {
  const tqdm = TQDM.exec(line);
  if (tqdm) {
    const [, label = "", percent, detail = ""] = tqdm;
    return { label, percent: Number(percent), detail: detail.trim() };
  }
  const percent = R.exec(line)?.[1];
  return percent === undefined ? null : { label: "", percent: Number(percent), detail: "" };
}
