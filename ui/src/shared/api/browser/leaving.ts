// Has the browser ask before the page is closed while that would lose something.

const reasons = new Set<unknown>();

function askToStay(event: BeforeUnloadEvent) {
  event.preventDefault();
}

export function setReasonToStay(reason: unknown, holds: boolean) {
  if (holds) reasons.add(reason);
  else reasons.delete(reason);
  if (reasons.size > 0) addEventListener("beforeunload", askToStay);
  else removeEventListener("beforeunload", askToStay);
}

export function whileAskingToStay<Result>(work: Promise<Result>): Promise<Result> {
  setReasonToStay(work, true);
  return work.finally(() => setReasonToStay(work, false));
}
