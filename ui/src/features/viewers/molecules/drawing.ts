// Draws a molecule in two dimensions.
import { Molecule } from "openchemlib";
import { messageOf } from "@/shared/api/refusal";
import type { Entry } from "./parse";
import { strings } from "./strings";

/** Laying out more would hold up the window. */
const MAX_ATOMS = 300;
const SMILES_ATOM = /\[[^[\]]*\]|[BCNOPSFIbcnops*]/g;

function read({ notation, text }: Entry) {
  if (notation === "smiles" && (text.match(SMILES_ATOM)?.length ?? 0) > MAX_ATOMS) {
    throw new Error(strings.manyAtoms(MAX_ATOMS));
  }
  if (notation === "molfile" && !/^M {2}END/m.test(text)) throw new Error(strings.noEnd);
  const molecule =
    notation === "smiles" ? Molecule.fromSmiles(text, { noCoordinates: true }) : Molecule.fromMolfile(text);
  if (molecule.getAllAtoms() === 0) throw new Error(strings.noAtoms);
  molecule.ensureHelperArrays(Molecule.cHelperNeighbours);
  if (molecule.getAtoms() > MAX_ATOMS) throw new Error(strings.manyAtoms(MAX_ATOMS));
  const atoms = Array.from({ length: molecule.getAllAtoms() }, (_, atom) => atom);
  const isDrawn =
    atoms.every((atom) => molecule.getAtomZ(atom) === 0) &&
    atoms.some((atom) => molecule.getAtomX(atom) !== 0 || molecule.getAtomY(atom) !== 0);
  if (notation === "smiles" || !isDrawn) molecule.inventCoordinates();
  return molecule;
}

export function draw(entry: Entry): { src: string; formula: string; weight: number } | { failure: string } {
  try {
    const molecule = read(entry);
    const { formula, relativeWeight } = molecule.getMolecularFormula();
    const options = { suppressChiralText: true, suppressESR: true, suppressCIPParity: true, noStereoProblem: true };
    const svg = molecule.toSVG(240, 170, "molecule", options);
    return { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, formula, weight: relativeWeight };
  } catch (error) {
    return { failure: strings.undrawn(entry.line, messageOf(error).replace(/^(?:Class\$\w+: |SmilesParser: )+/, "")) };
  }
}
