// Words of the window's frame.
export const strings = {
  failed: "Assay could not start",
  resize: "Resize the conversation and the tabs",
  conversation: "Conversation",
  openConversation: "Open the conversation",
  closeConversation: "Close the conversation",
  showNotebook: "Show the notebook",
};
