// Words of the window's frame.
export const strings = {
  failed: "Assay could not start",
  dismiss: "Dismiss",
  resize: "Resize the conversation and the notebook",
};
