// The grid's words.
const count = (number: number, noun: string) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const strings = {
  loading: "Reading the table",
  updating: "Updating the rows…",
  size: (rows: number | null, columns: number) =>
    `${rows === null ? "Counting rows" : count(rows, "row")} × ${count(columns, "column")}`,
  types: { integer: "integer", number: "number", text: "text", date: "date", boolean: "boolean" },
  copy: "Copy selection",
  copied: "Copied",
  tooMany: (max: number) => `At most ${count(max, "cell")} can be copied at once. Select fewer, or filter the rows.`,
  noRows: "No rows",
  goTo: "Go to row",
  tryAgain: "Try again",
};
