// A structure in 3Dmol. One scene serves every file, since 3Dmol cannot give back its WebGL context.
import type * as Mol from "3dmol";
import libraryUrl from "3dmol/build/3Dmol-min.js?url";
import { messageOf } from "@/shared/api/refusal";
import { strings as designStrings } from "@/shared/design/strings";
import { strings } from "./strings";

export type Style = keyof typeof strings.styles;
export type Colour = keyof typeof strings.colours;

const MAX_ATOMS = 200_000;
const ZOOM_STEP = 1.25;
const MOVE_PX = 30;
const TURN_DEGREES = 15;
const WATER = ["HOH", "WAT", "DOD", "SOL"];
/** As the one cell of a grid, 3Dmol draws on its own canvas. WebKitGTK has no WebGL on an offscreen one. */
const OWN_CANVAS = { rows: 1, cols: 1, row: 0, col: 0, control_all: true };

export interface Scene {
  element: HTMLElement;
  viewer: Mol.GLViewer;
}

const spareScenes: Scene[] = [];
let library: Promise<typeof Mol> | undefined;

export function loadLibrary() {
  library ??= new Promise((resolve, reject) => {
    const onload = () => resolve((window as unknown as { "3Dmol": typeof Mol })["3Dmol"]);
    function onerror() {
      // The next file tries again.
      library = undefined;
      reject(new Error(designStrings.broken(libraryUrl)));
    }
    document.head.append(Object.assign(document.createElement("script"), { src: libraryUrl, onload, onerror }));
  });
  return library;
}

export function hasWebGl() {
  const canvas = document.createElement("canvas");
  const context = canvas.getContext("webgl2") ?? canvas.getContext("webgl");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context !== null;
}

export function acquireScene(mol: typeof Mol, parent: HTMLElement): Scene {
  const scene = spareScenes.pop();
  const element = parent.appendChild(scene?.element ?? document.createElement("div"));
  const viewer = scene?.viewer ?? mol.createViewer(element, { antialias: true, ...OWN_CANVAS });
  viewer.resize();
  return { element, viewer };
}

/** 3Dmol fits the height only, and the pane is often narrower than that. */
export function fit({ element, viewer }: Scene) {
  viewer.zoomTo();
  viewer.zoom(Math.min(element.clientWidth / element.clientHeight || 1, 1));
}

const ARROWS: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Arrows turn it, or with Shift move it, and + and - zoom. Tells whether the key was one of these. */
export function moveCamera({ viewer }: Scene, { key, shiftKey }: Pick<KeyboardEvent, "key" | "shiftKey">) {
  const [across, down] = ARROWS[key] ?? [0, 0];
  if (key === "+" || key === "=") viewer.zoom(ZOOM_STEP);
  else if (key === "-") viewer.zoom(1 / ZOOM_STEP);
  else if (across + down === 0) return false;
  else if (shiftKey) viewer.translate(across * MOVE_PX, -down * MOVE_PX);
  else viewer.rotate((across + down) * TURN_DEGREES, across ? "vy" : "vx");
  return true;
}

export function releaseScene(scene: Scene) {
  scene.viewer.clear();
  scene.element.remove();
  spareScenes.push(scene);
}

/** The first model of the file. */
export function readStructure(mol: typeof Mol, text: string, format: "pdb" | "cif") {
  let atoms: Mol.AtomSpec[];
  try {
    const model = new mol.GLModel(0);
    model.addMolData(text, format, { keepH: false });
    atoms = model.selectedAtoms({}).filter(({ x, y, z }) => [x, y, z].every(Number.isFinite));
  } catch (error) {
    throw new Error(strings.damaged(messageOf(error)), { cause: error });
  }
  if (atoms.length === 0) throw new Error(strings.noAtoms);
  if (atoms.length > MAX_ATOMS) throw new Error(strings.manyAtoms(atoms.length, MAX_ATOMS));
  const factors = atoms.map(({ b }) => Number(b) || 0);
  return {
    atoms,
    chains: [...new Set(atoms.map(({ chain }) => chain))],
    minFactor: factors.reduce((a, b) => Math.min(a, b)),
    maxFactor: factors.reduce((a, b) => Math.max(a, b)),
    hasBackbone: atoms.filter(({ atom, hetflag }) => !hetflag && (atom === "CA" || atom === "P")).length > 2,
  };
}

export type Structure = ReturnType<typeof readStructure>;

export function paint({ viewer }: Scene, structure: Structure, style: Style, colour: Colour) {
  const { atoms, chains, minFactor, maxFactor } = structure;
  const theme = getComputedStyle(document.documentElement);
  const hues = ["#3a9c92", "#e08a3c", "#5b8fd9", "#b072cf", "#d9665b", "#8fb04a"];
  const positions = atoms.filter(({ hetflag }) => !hetflag).map(({ resi }) => resi ?? 0);
  const min = positions[0] ?? 0;
  const max = positions.reduce((a, b) => Math.max(a, b), 1);
  const colouring = {
    chain: { colorfunc: ({ chain }: Mol.AtomSpec) => hues[chains.indexOf(chain) % hues.length] },
    spectrum: { colorscheme: { prop: "resi", gradient: "roygb", min: max, max: min } },
    element: {},
    b: { colorscheme: { prop: "b", gradient: "roygb", min: minFactor, max: maxFactor } },
  }[colour];
  viewer.setBackgroundColor(
    theme
      .getPropertyValue("--surface")
      .trim()
      .replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3"),
    1,
  );
  viewer.setStyle({}, { [style]: colouring });
  if (style === "cartoon") viewer.addStyle({ hetflag: true }, { stick: {}, sphere: { scale: 0.25 } });
  viewer.setStyle({ predicate: ({ resn = "" }) => WATER.includes(resn) }, {});
  viewer.render();
}
