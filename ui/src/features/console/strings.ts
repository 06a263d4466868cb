// The console's words.
export const strings = {
  empty: "Try code with the notebook’s variables. It stays out of the notebook until you add it.",
  input: "Code for the console",
  hint: "Enter runs, and ↑ recalls",
  language: "The console’s language",
  kernelOf: (notebook: string) => `Code runs on the kernel of ${notebook}`,
  clear: "Clear the console",
  addToNotebook: "Add to notebook",
  showInNotebook: "Show in notebook",
};
