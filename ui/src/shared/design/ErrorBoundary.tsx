// An error boundary, so that a rendering error in one output or pane does not blank the window.
import { Component, type ReactNode } from "react";
import { messageOf } from "@/shared/api/refusal";
import { Callout } from "./Callout";
import { strings } from "./strings";

interface Props {
  /** The error is cleared when this value changes. */
  resetKey?: unknown;
  children: ReactNode;
}

export class ErrorBoundary extends Component<Props, { cause: string | null }> {
  override state: { cause: string | null } = { cause: null };

  static getDerivedStateFromError(error: unknown) {
    return { cause: messageOf(error) };
  }

  override componentDidUpdate(before: Props) {
    if (this.state.cause !== null && before.resetKey !== this.props.resetKey) this.setState({ cause: null });
  }

  override render() {
    if (this.state.cause === null) return this.props.children;
    const retry = (
      <button className="button small" onClick={() => this.setState({ cause: null })}>
        {strings.tryAgain}
      </button>
    );
    return (
      <Callout tone="error" action={retry}>
        {strings.broken(this.state.cause)}
      </Callout>
    );
  }
}
