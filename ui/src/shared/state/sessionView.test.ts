// Replies that race events.
import { expect, test } from "vitest";
import { event } from "./samples";
import { sessionView } from "./sessionView";

function opened() {
  const view = sessionView({ last: "nothing" }, (_, { type }) => ({ last: type }));
  view.show("s");
  const load = () =>
    view.load(
      () => Promise.resolve("reply"),
      (_, last) => ({ last }),
    );
  return { view, load, last: () => view.store.getState().last };
}

test("an event that overtakes a reply is not undone by it", async () => {
  const { view, load, last } = opened();
  const loading = load();
  view.apply(event({ type: "text_reset" }));
  await loading;
  expect(last()).toBe("text_reset");
});

test("replies and events of another session are left out", async () => {
  const { view, load, last } = opened();
  const loading = load();
  view.show("other");
  view.apply(event({ type: "text_reset" }));
  await loading;
  expect(last()).toBe("nothing");
});
