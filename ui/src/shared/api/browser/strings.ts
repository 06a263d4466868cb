// The errors of a browser's connection and uploads.
export const strings = {
  unreachable: "Could not reach Assay. Check that “assay web” is running.",
  proxyAnswered: (status: number) => `Could not reach Assay: a server in between answered with the status ${status}.`,
  noWebSocket: "Could not open a WebSocket to Assay. If a proxy is in between, it must pass WebSockets on.",
  notSent: "The connection was lost before Assay confirmed this.",
  unreadable: (path: string) => `Could not read “${path}”. It may have been changed or moved.`,
  tooManyFiles: (most: number) => `An upload can have at most ${most.toLocaleString()} files and folders.`,
};
