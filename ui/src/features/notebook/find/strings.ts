// The words for finding and replacing.
export const strings = {
  title: "Find and replace in the notebook",
  find: "Find",
  replaceWith: "Replace with",
  replace: "Replace",
  replaceAll: "Replace all",
  previous: "Previous match",
  next: "Next match",
  close: "Close the search",
  options: { matchesCase: "Match case", isWholeWord: "Whole words", isRegex: "Regular expression" },
  faultyPattern: "Faulty expression",
  count: (count: number) => `${count === 0 ? "No" : count.toLocaleString()} ${count === 1 ? "match" : "matches"}`,
  position: (number: number, count: number) => `${number.toLocaleString()} of ${count.toLocaleString()}`,
  replaced: (count: number) => `${count.toLocaleString()} replaced`,
};
