// The open session's error banners. Each goes by itself, unless it is being read.
import { X } from "lucide-react";
import { useEffect } from "react";
import { dismiss, isShown, useNotices, type Notice } from "@/shared/state/notices";
import { Callout } from "./Callout";
import { IconButton } from "./IconButton";
import { strings } from "./strings";

const SHOWN_MS = 8000;
/** A long message gets the time to be read. */
const MS_PER_CHARACTER = 40;
const MAX_SHOWN_MS = 30_000;

export function Notices() {
  const { all, openId } = useNotices();
  const shown = all.filter((notice) => isShown(notice, openId));
  return (
    <div className="notices">
      {shown.map((notice) => (
        <Banner key={`${notice.sessionId} ${notice.message}`} notice={notice} />
      ))}
    </div>
  );
}

/** A notice stays while it has the pointer or the focus, and while the user cannot have seen it. */
const mustStay = () =>
  document.hidden || document.querySelector(".notices:is(:hover, :focus-within), dialog:modal") !== null;

function Banner({ notice }: { notice: Notice }) {
  useEffect(() => {
    const wait = Math.min(SHOWN_MS + notice.message.length * MS_PER_CHARACTER, MAX_SHOWN_MS);
    const timer = setInterval(() => mustStay() || dismiss(notice), wait);
    return () => clearInterval(timer);
  }, [notice]);
  return (
    <Callout tone="error" action={<IconButton icon={X} label={strings.dismiss} onClick={() => dismiss(notice)} />}>
      {notice.message}
    </Callout>
  );
}
