// Tells a screen reader that a turn has ended, or that something waits for the user.
import { useSpoken } from "./news";

export function Spoken() {
  const { text, count } = useSpoken();
  // The key makes a new node each time, since a screen reader would not repeat unchanged text.
  return (
    <div className="spoken" role="status">
      <p key={count}>{text}</p>
    </div>
  );
}
