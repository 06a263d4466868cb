// The terminal's words.
export const strings = {
  input: "Terminal. F6 leaves it, and Ctrl+Shift+Y switches screen reader mode.",
  tooMuchOutput: "There is too much output to read out. Go through the rows to read it.",
  screenReaderOn: "Screen reader mode is on.",
  screenReaderOff: "Screen reader mode is off.",
  ended: (status: number) => `The shell ended with status ${status}.`,
  restart: "Start a new shell",
};
