// A viewer whose code is loaded when it is first needed. React's `lazy` would never retry after a failure.
import type { ComponentType } from "react";
import { messageOf } from "@/shared/api/refusal";
import { strings } from "@/shared/design/strings";
import type { ViewProps } from "./contents";
import { Loaded } from "./Loaded";

export function lazyViewer(read: () => Promise<ComponentType<ViewProps>>) {
  async function load() {
    try {
      return { View: await read() };
    } catch (error) {
      throw new Error(strings.broken(messageOf(error)), { cause: error });
    }
  }
  return function LazyViewer(props: ViewProps) {
    return (
      <Loaded input={null} load={load}>
        {({ View }) => <View {...props} />}
      </Loaded>
    );
  };
}
