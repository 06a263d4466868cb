// Words around a cell's outputs.
export const strings = {
  noPicture: "The chart gave no picture of itself. Wait until it is drawn, and try again.",
  figure: "Figure",
  html: "HTML output",
  progress: "Progress",
  table: "Table",
  showAll: "Show all of this output",
  moreOutputs: (count: number) => `Show more outputs (${count.toLocaleString()} left)`,
  moreRows: (count: number) => `Show more rows (${count.toLocaleString()} left)`,
  fullOutput: "The middle of this output was left out. All of it is in",
  unknown: (types: string[]) => `Assay cannot show this kind of output: ${types.join(", ")}`,
  libraryCalls: (count: number) => `Show ${count === 1 ? "the call" : `the ${count} calls`} inside libraries`,
  traceback: "Traceback",
};
