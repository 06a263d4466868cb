// Words about reproducing a file.
import type { Slice, Verdict } from "@/shared/api/bindings";
import { pluralise, formatDuration, formatDateTime } from "@/shared/design/quantities";

const about = (ms: number) => (ms < 1000 ? "under a second" : `about ${formatDuration(ms)}`);

export const strings = {
  reproduce: "Reproduce",
  reproduceOne: (name: string) => `Reproduce ${name}`,
  title: "Reproducing",
  slice: ({ cell_ids, expected_ms }: Slice) =>
    `Replays ${pluralise(cell_ids.length, "cell")} in clean kernels and a clean folder, and leaves this session alone. ` +
    `Expected time: ${about(expected_ms)}.`,
  replaying: (name: string) => `Replaying ${name}`,
  preparing: "Preparing",
  progress: (done: number, total: number, ms: number) => `${done} of ${pluralise(total, "cell")} · ${about(ms)} in all`,
  cancel: "Cancel",
  verdicts: { identical: "Identical", close: "Close", differs: "Differs", failed: "Failed" } satisfies Record<
    Verdict,
    string
  >,
  meanings: {
    identical: "The replay made the same file.",
    close: "The replay made the same file, but for small differences in fractional numbers.",
    differs: "The replay made a different file.",
    failed: "The replay did not make the file.",
  } satisfies Record<Verdict, string>,
  checked: (at: number, cells: number) => `Replayed ${formatDateTime(at)} · ${pluralise(cells, "cell")}`,
  diff: "From this version to the replay’s",
  export: "Export as a script…",
  exportHint: "A folder with a script, its inputs and pinned requirements, which runs without Assay",
  scriptTitle: "Export as a script",
  scriptVerdicts: {
    identical: "Assay ran the script, and it made the same file.",
    close: "Assay ran the script, and it made the same file, but for small differences in fractional numbers.",
    differs: "Assay ran the script, and could not show that it makes the same file.",
    failed: "Assay ran the script, and it failed.",
  } satisfies Record<Verdict, string>,
  notRun: "The script was not allowed to run, so nothing has shown that it makes the file.",
  cells: (count: number) => pluralise(count, "cell"),
  files: (count: number) => pluralise(count, "file"),
  notInNotebook: "No longer in the notebook",
  saveScript: "Save the script…",
  exportTitle: "Name a new folder for the script and its inputs",
  folder: (stem: string) => `${stem}-script`,
};
