// A PDB or mmCIF structure in three dimensions.
import type * as Mol from "3dmol";
import { LocateFixed } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useScheme } from "@/entities/settings/theme";
import { Callout } from "@/shared/design/Callout";
import { IconButton } from "@/shared/design/IconButton";
import { MIB, readWholeText, type Source, type ViewProps } from "../contents";
import { extensionOf } from "../kinds";
import { Loaded } from "../Loaded";
import { ViewerTools } from "../ViewerTools";
import {
  fit,
  releaseScene,
  hasWebGl,
  loadLibrary,
  paint,
  readStructure,
  moveCamera,
  acquireScene,
  type Colour,
  type Scene,
  type Structure,
  type Style,
} from "./scene";
import { strings } from "./strings";
import "./structure.css";

async function read(source: Source) {
  const [text, mol] = await Promise.all([readWholeText(source, 32 * MIB), loadLibrary()]);
  const structure = readStructure(mol, text, extensionOf(source.path).endsWith("cif") ? "cif" : "pdb");
  return { text, mol, structure, canDraw: hasWebGl() };
}

export const StructureView = ({ source }: ViewProps) => (
  <Loaded input={source} load={read}>
    {({ text, mol, structure, canDraw }) =>
      canDraw ? (
        <StructureScene key={text} mol={mol} first={structure} />
      ) : (
        <Callout tone="warning">
          {strings.noWebGl} {strings.facts(structure.atoms.length, structure.chains.length)}
        </Callout>
      )
    }
  </Loaded>
);

function StructureScene({ mol, first }: { mol: typeof Mol; first: Structure }) {
  // Keep the first structure, so that reloading the same text does not reset the camera.
  const [structure] = useState(first);
  const box = useRef<HTMLDivElement>(null);
  const scene = useRef<Scene>(null);
  const [style, setStyle] = useState<Style>(structure.hasBackbone ? "cartoon" : "stick");
  const [colour, setColour] = useState<Colour>(structure.hasBackbone ? "chain" : "element");
  const [picked, setPicked] = useState<string>();
  const [byKeys, setByKeys] = useState(false);
  const scheme = useScheme();

  useEffect(() => {
    if (!box.current) return;
    const taken = acquireScene(mol, box.current);
    scene.current = taken;
    taken.viewer.addModel().addAtoms(structure.atoms);
    taken.viewer.setClickable({}, true, ({ chain, resn, resi, atom }: Mol.AtomSpec) =>
      setPicked([chain, resn, resi, atom].join(" ")),
    );
    fit(taken);
    return () => releaseScene(taken);
  }, [mol, structure]);

  useEffect(() => {
    if (scene.current) paint(scene.current, structure, style, colour);
  }, [structure, style, colour, scheme]);

  const facts = [
    strings.facts(structure.atoms.length, structure.chains.length),
    ...(colour === "b" ? [strings.scale(structure.minFactor, structure.maxFactor)] : []),
    byKeys ? strings.keys : (picked ?? strings.how),
  ];
  return (
    <>
      <ViewerTools>
        <Select label={strings.style} names={strings.styles} value={style} onChange={setStyle} />
        <Select label={strings.colour} names={strings.colours} value={colour} onChange={setColour} />
        <IconButton icon={LocateFixed} label={strings.reset} onClick={() => scene.current && fit(scene.current)} />
      </ViewerTools>
      <div
        ref={box}
        className="structure"
        tabIndex={0}
        role="application"
        aria-label={strings.keys}
        onFocus={({ target }) => setByKeys(target.matches(":focus-visible"))}
        onBlur={() => setByKeys(false)}
        onKeyDown={(event) => scene.current && moveCamera(scene.current, event) && event.preventDefault()}
      />
      <footer className="structure-facts hint truncate">{facts.join(" · ")}</footer>
    </>
  );
}

interface SelectProps<Option extends string> {
  label: string;
  names: Record<Option, string>;
  value: Option;
  onChange: (option: Option) => void;
}

function Select<Option extends string>({ label, names, value, onChange }: SelectProps<Option>) {
  return (
    <select
      className="input"
      aria-label={label}
      value={value}
      onChange={({ target }) => onChange(target.value as Option)}
    >
      {Object.entries<string>(names).map(([option, name]) => (
        <option key={option} value={option}>
          {name}
        </option>
      ))}
    </select>
  );
}
