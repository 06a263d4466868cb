// Words of the window's frame.
export const strings = {
  failed: "Assay could not start",
  tabs: {
    notebook: "Notebook",
    variables: "Variables",
    timeline: "Timeline",
    agents: "Agents",
    jobs: "Jobs",
    file: "File",
  },
  fill: "Fill the pane",
  share: "Show the notebook below",
  resize: "Resize the conversation and the notebook",
};
