// A message set apart from its surroundings.
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { tabStopIfScrolling } from "./overflow";

const ICONS = { error: CircleAlert, success: CircleCheck, info: Info, warning: TriangleAlert };

export function Callout(props: { tone: keyof typeof ICONS; children: ReactNode; action?: ReactNode }) {
  const Icon = ICONS[props.tone];
  return (
    <div className={`callout ${props.tone}`} role={props.tone === "error" ? "alert" : "status"}>
      <Icon />
      <div ref={tabStopIfScrolling()} className="callout-text">
        {props.children}
      </div>
      {props.action}
    </div>
  );
}
