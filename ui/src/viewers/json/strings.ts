// The JSON viewer's words.
import { count } from "../strings";

export const strings = {
  object: (size: number) => `{${count(size, "key")}}`,
  list: (size: number) => `[${count(size, "item")}]`,
  more: (left: number) => `Show more (${left.toLocaleString()} left)`,
  longer: (left: number) => `and ${count(left, "more character")}`,
};
