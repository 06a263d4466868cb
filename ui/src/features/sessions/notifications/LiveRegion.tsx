// Tells a screen reader that a turn has ended, or that something waits for the user.
import { useAnnouncement } from "./announce";

export function LiveRegion() {
  const { text, count } = useAnnouncement();
  // The key makes a new node each time, since a screen reader would not repeat unchanged text.
  return (
    <div className="spoken" role="status">
      <p key={count}>{text}</p>
    </div>
  );
}
