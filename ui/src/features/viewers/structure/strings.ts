// The structure viewer's words.
import { count } from "../strings";

export const strings = {
  style: "Style",
  styles: { cartoon: "Cartoon", stick: "Sticks", sphere: "Spheres" },
  colour: "Colour",
  colours: { chain: "By chain", spectrum: "By position", element: "By element", b: "By B-factor or pLDDT" },
  reset: "Reset the view",
  facts: (atoms: number, chains: number) => `${count(atoms, "atom")} · ${count(chains, "chain")}`,
  scale: (min: number, max: number) => `red ${min} to blue ${max}`,
  how: "Drag to turn, scroll to zoom, click an atom to name it",
  keys: "Arrow keys turn the structure, with Shift they move it, and + and - zoom",
  noAtoms: "No atoms could be read from this file: it is damaged, or holds no coordinates. Choose Text to see it.",
  damaged: (cause: string) => `This structure cannot be read (${cause}). Choose Text to see it.`,
  manyAtoms: (atoms: number, max: number) =>
    `This structure has ${count(atoms, "atom")}, and the viewer shows at most ${max.toLocaleString()}.`,
  noWebGl:
    "3D needs WebGL, which this computer's graphics driver does not offer. Update the driver, or choose Text to see the file.",
};
