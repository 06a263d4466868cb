// Words about the agents that work was delegated to.
export const strings = {
  working: "Working",
  done: "Done",
  failed: "Failed",
  cancelled: "Stopped",
  stop: "Stop this agent",
  none: "When a task is delegated, the agents that work on it are shown here.",
  ofCells: "Started by your cells",
  ofTurns: "Started for your questions",
};
