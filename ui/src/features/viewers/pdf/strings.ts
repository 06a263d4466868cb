// The PDF viewer's words.
export const strings = {
  page: "Page",
  of: (pages: number) => `of ${pages.toLocaleString()}`,
  zoomIn: "Zoom in",
  zoomOut: "Zoom out",
  fit: "Fit the width",
  locked: "This PDF needs a password. Open it in another program, and save a copy without one.",
  damaged: (cause: string) => `This PDF cannot be shown: it is damaged, or is no PDF. ${cause}`,
  badPage: (page: number, cause: string) => `Page ${page} cannot be drawn. ${cause}`,
};
