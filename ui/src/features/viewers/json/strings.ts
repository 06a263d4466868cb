// The JSON viewer's words.
import { count } from "../strings";

export const strings = {
  object: (size: number) => `{${count(size, "key")}}`,
  list: (size: number) => `[${count(size, "item")}]`,
  more: (left: number) => `Show more (${left.toLocaleString()} left)`,
  longer: (left: number) => `and ${count(left, "more character")}`,
  broken: (problem: string, line: number, column: number) =>
    `This JSON cannot be shown: ${problem} at line ${line}, column ${column}. Choose Text to see or mend it.`,
  endsEarly: "it ends too early",
  expected: (what: string) => `${what} should come`,
  tooDeep: (max: number) => `it is nested more than ${max} deep`,
  wanted: {
    quote: "a closing quote",
    name: "a name in double quotes",
    colon: "a colon",
    comma: (close: string) => `a comma or ${close}`,
    value: "a value",
  },
};
