// JSON as a tree. Only the branches that are open are drawn.
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import { arrowKeyNavigation } from "@/shared/design/arrows";
import { MIB, readWholeText, type Source, type ViewProps } from "../contents";
import { Loaded } from "../Loaded";
import "./json.css";
import { parseJson, unquote, type Node } from "./parse";
import { strings } from "./strings";

const ITEMS_PER_PAGE = 200;
const MAX_CHARS = 2000;
/** A branch this small starts open, near the root. */
const FEW = 20;

const read = async (source: Source) => parseJson(await readWholeText(source, 16 * MIB));

export const JsonView = ({ source }: ViewProps) => (
  <Loaded input={source} load={read}>
    {(root) => (
      <div className="viewer-scroll json-tree" onKeyDown={arrowKeyNavigation("button")}>
        <Item node={root} depth={0} startsOpen />
      </div>
    )}
  </Loaded>
);

function Item({ name, node, depth, startsOpen }: { name?: string; node: Node; depth: number; startsOpen: boolean }) {
  const [open, setOpen] = useState(startsOpen);
  const [shown, setShown] = useState(ITEMS_PER_PAGE);
  const label = name !== undefined && <span className="tok-name">{name}: </span>;
  if (typeof node === "string") {
    const isText = node.startsWith('"');
    const text = isText ? `"${unquote(node)}"` : node;
    return (
      <div className="json-leaf">
        {label}
        <span className={isText ? "tok-string" : "tok-number"}>{text.slice(0, MAX_CHARS)}</span>
        {text.length > MAX_CHARS && <span className="tok-comment"> {strings.longer(text.length - MAX_CHARS)}</span>}
      </div>
    );
  }
  const { keys, values } = node;
  return (
    <div>
      <button className="json-branch" aria-expanded={open} onClick={() => setOpen(!open)}>
        {open ? <ChevronDown /> : <ChevronRight />}
        {label}
        <span className="tok-comment">{keys ? strings.object(values.length) : strings.list(values.length)}</span>
      </button>
      {open && (
        <div className="json-items">
          {values.slice(0, shown).map((child, index) => (
            <Item
              key={index}
              name={keys ? unquote(keys[index] ?? "") : String(index)}
              node={child}
              depth={depth + 1}
              startsOpen={depth < 1 && values.length <= FEW && typeof child !== "string" && child.values.length <= FEW}
            />
          ))}
          {values.length > shown && (
            <button className="link-button" onClick={() => setShown(shown + ITEMS_PER_PAGE)}>
              {strings.more(values.length - shown)}
            </button>
          )}
        </div>
      )}
    </div>
  );
}
