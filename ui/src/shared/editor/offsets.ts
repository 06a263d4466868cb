// The kernels count in code points, and the editor in UTF-16 units.

const width = (text: string, at: number) => ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

export function toCodePoints(text: string, units: number): number {
  let points = 0;
  for (let at = 0; at < units; at += width(text, at)) points++;
  return points;
}

export function toUnits(text: string, points: number): number {
  let at = 0;
  for (let seen = 0; seen < points && at < text.length; seen++) at += width(text, at);
  return at;
}
