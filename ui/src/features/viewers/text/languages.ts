// The highlighting of a file, told from its name.
import { StreamLanguage, type StreamParser } from "@codemirror/language";
import { c, cpp, java } from "@codemirror/legacy-modes/mode/clike";
import { fortran } from "@codemirror/legacy-modes/mode/fortran";
import { javascript, json, typescript } from "@codemirror/legacy-modes/mode/javascript";
import { julia } from "@codemirror/legacy-modes/mode/julia";
import { octave } from "@codemirror/legacy-modes/mode/octave";
import { perl } from "@codemirror/legacy-modes/mode/perl";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import { standardSQL } from "@codemirror/legacy-modes/mode/sql";
import { stex } from "@codemirror/legacy-modes/mode/stex";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { html, xml } from "@codemirror/legacy-modes/mode/xml";
import { yaml } from "@codemirror/legacy-modes/mode/yaml";
import { languageOf } from "@/shared/editor/syntax";
import { extensionOf, kindsOf } from "../kinds";

const MODES: [extensions: string, mode: StreamParser<unknown>][] = [
  ["c h", c],
  ["cc cpp hpp cu stan", cpp],
  ["java groovy nf", java],
  ["f f90 f95", fortran],
  ["js mjs", javascript],
  ["ts", typescript],
  ["json jsonl ndjson geojson ipynb", json],
  ["jl", julia],
  ["m", octave],
  ["pl", perl],
  ["rs", rust],
  ["sh bash zsh sbatch slurm", shell],
  ["sql", standardSQL],
  ["tex sty", stex],
  ["toml ini cfg", toml],
  ["html htm", html],
  ["xml svg", xml],
  ["yaml yml cff", yaml],
];

export function languageFor(path: string) {
  const extension = extensionOf(path);
  const mode = MODES.find(([extensions]) => extensions.split(" ").includes(extension))?.[1];
  if (mode) return StreamLanguage.define(mode);
  return languageOf(kindsOf(path)[0] === "markdown" ? "markdown" : extension);
}
