// Tells a screen reader that a turn has ended, or that something waits for the user.
import { useSpoken } from "./news";

export function Spoken() {
  const { text, count } = useSpoken();
  // A new node each time, since the same words would be no change.
  return (
    <div className="spoken" role="status">
      <p key={count}>{text}</p>
    </div>
  );
}
