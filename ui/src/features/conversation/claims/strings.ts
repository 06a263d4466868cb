// Words about where numbers came from. None may say that a number is right.
import { pluralise } from "@/shared/design/quantities";

export const strings = {
  fromCell: "From the output of a cell",
  fromTool: "From the result of a tool",
  fromUser: "From your message",
  fromMessage: "From a tool’s result or your message",
  caveat: "This shows only where the number came from.",
  untraced: "not computed",
  untracedTitle: (text: string) => `${text} was not computed`,
  untracedText: "No output that the model was shown holds it.",
  summary: (texts: string[]) =>
    `${pluralise(texts.length, "number")} could not be traced to an output: ${texts.join("; ")}`,
  notShown: "The output that holds this number is no longer in the conversation.",
};
