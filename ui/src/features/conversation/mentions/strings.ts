// Words about naming a file in a message.
export const strings = { suggestions: "Files to attach" };
