// The default names of sessions and projects.

export const strings = {
  untitled: "New session",
  defaultProjectName: "My work",
};
