// The conversation's words.
import { formatDuration } from "../design/quantities";

export const strings = {
  pane: "Conversation",
  earlier: "Show earlier questions",
  question: "Your question",
  placeholder: "Ask about your data…",
  planPlaceholder: "Describe the work, and get a plan first…",
  send: "Send",
  stop: "Stop",
  attach: "Add files",
  plan: "Plan",
  planHint: "Ask for a plan only. Nothing runs until you say so.",
  carryOut: "Carry out this plan",
  carryOutRequest: "Carry out this plan.",
  chooseModel: "Choose a model",
  manageModels: "Manage models…",
  connect: "Connect a model",
  working: "Working",
  retrying: (attempt: number, waitMs: number, cause: string) =>
    `${cause} Trying again after ${formatDuration(waitMs)} (attempt ${attempt}).`,
  cancelled: "You stopped this turn.",
  failed: "This turn failed.",
  askAgain: "Ask again",
  showWhole: "Show the whole message",
  code: "Show or hide the code",
  stepFailed: "Failed",
  tools: { list_dir: "List folder", read_file: "Read file", write_file: "Write file" } as Record<string, string>,
  welcome: {
    title: "What would you like to find out?",
    lead: "Drop your data anywhere on this window and ask. Assay writes the code, runs it on this computer, and shows every step.",
    addTitle: "Add your data",
    addText: "Drop files or folders here, or browse. Assay works on a copy.",
    exampleTitle: "Open the example",
    exampleText: "A small enzyme kinetics study, ready to run. It needs no model.",
    connectTitle: "Connect a model to ask questions",
    connectText:
      "Use a hosted model with your own key, or one on this computer through Ollama. The notebook works without one.",
    readyTitle: "Your data is in the workspace",
    readyLead: "Ask in your own words, or work on it yourself in the notebook.",
    suggestions: [
      "Describe this data and check it for problems",
      "Plot the main variables",
      "Which analyses would suit this data?",
    ],
  },
};
