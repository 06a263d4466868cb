// Words about naming a file in a message.
export const strings = { offers: "Files to attach" };
