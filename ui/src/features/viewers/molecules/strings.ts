// The molecule viewer's words.
import { count } from "../strings";

export const strings = {
  find: "Find a name",
  none: "This file holds no molecules.",
  range: (from: number, to: number, all: number) =>
    to - from === all ? count(all, "molecule") : `${from + 1}–${to} of ${all.toLocaleString()}`,
  previous: "Previous molecules",
  next: "Next molecules",
  unnamed: (line: number) => `Line ${line}`,
  weight: (weight: number) => `${weight.toFixed(2)} g/mol`,
  fields: (number: number) => count(number, "field"),
  undrawn: (line: number, cause: string) => `The molecule on line ${line} cannot be drawn: ${cause}`,
  noAtoms: "no atoms could be read",
  noEnd: "it is cut short, before its M END",
  manyAtoms: (max: number) => `it has more than ${max} atoms`,
};
