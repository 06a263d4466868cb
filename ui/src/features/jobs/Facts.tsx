// What a job asks for and which files it touches, as the pane and the permission card list them.
import { useState, type ReactNode } from "react";
import { FileIcon } from "@/entities/file/FileIcon";
import type { Resources } from "@/shared/api/bindings";
import "./jobs.css";
import { strings } from "./strings";

const INITIAL_COUNT = 8;
const PAGE_SIZE = 200;

/** For a `dl` of the class `job-facts`. One with nothing to say is left out. */
export function Fact({ name, children }: { name: keyof typeof strings.facts; children: ReactNode }) {
  if (!children) return null;
  return (
    <>
      <dt>{strings.facts[name]}</dt>
      <dd data-fact={name}>{children}</dd>
    </>
  );
}

export function describeResources({ cpus, gpus, memory, time, partition, array }: Resources): string {
  const words = strings.resources;
  const asked = [
    cpus && words.cpus(cpus),
    gpus && words.gpus(gpus),
    memory && words.memory(memory),
    time && words.time(time),
    partition && words.partition(partition),
    array && words.array(array),
  ];
  return asked.filter(Boolean).join(" · ") || words.defaults;
}

export function Paths({ paths, onOpen }: { paths: string[]; onOpen?: (path: string) => void }) {
  const [shown, setShown] = useState(INITIAL_COUNT);
  if (paths.length === 0) return strings.noFiles;
  return (
    <span className="job-paths">
      {paths.slice(0, shown).map((path, index) =>
        onOpen ? (
          <button key={index} className="chip" title={path} onClick={() => onOpen(path)}>
            <FileIcon path={path} />
            <span className="truncate">{path}</span>
          </button>
        ) : (
          <code key={index}>{path}</code>
        ),
      )}
      {paths.length > shown && (
        <button className="link-button" onClick={() => setShown(shown + PAGE_SIZE)}>
          {strings.moreFiles(Math.min(paths.length - shown, PAGE_SIZE))}
        </button>
      )}
    </span>
  );
}
