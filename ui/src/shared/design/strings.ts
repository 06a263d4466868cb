// Words of the shared controls.
export const strings = {
  cancel: "Cancel",
  close: "Close",
  dismiss: "Dismiss",
  copy: "Copy",
  copied: "Copied",
  broken: (cause: string) => `This could not be shown: ${cause}`,
  tryAgain: "Try again",
  toBottom: "Go to the end",
  units: { ms: "ms", s: "s", min: "min", h: "h" },
};
