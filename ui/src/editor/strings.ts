// The editor's words.
export const strings = {
  more: (count: number) => `… ${count.toLocaleString()} more characters`,
};
