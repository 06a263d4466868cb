// The grid's words.
const count = (number: number, noun: string) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const strings = {
  loading: "Reading the table",
  size: (rows: number | null, columns: number) =>
    `${rows === null ? "Counting rows" : count(rows, "row")} × ${count(columns, "column")}`,
  goTo: "Go to row",
  tryAgain: "Try again",
};
