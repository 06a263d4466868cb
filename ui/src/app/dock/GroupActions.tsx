// The buttons at both ends of a split's row of tabs.
import type { IDockviewHeaderActionsProps } from "dockview-react";
import { Maximize2, MessageSquare, Minimize2 } from "lucide-react";
import { useSessions } from "@/entities/session/store";
import { strings as sessionStrings } from "@/features/sessions/strings";
import { IconButton } from "@/shared/design/IconButton";
import { Spinner } from "@/shared/design/Spinner";
import { openConversation, useIsConversationShown } from "../conversationPane";
import { strings as appStrings } from "../strings";
import { toggleMaximised } from "./actions";
import { useShownLayout } from "./layouts";
import { NewTabMenu } from "./NewTabMenu";
import { strings } from "./strings";

/** While the conversation is out of sight, the first split has the button that brings it back. */
export function GroupPrefix({ containerApi, group }: IDockviewHeaderActionsProps) {
  const isFirst = useShownLayout(() =>
    containerApi.hasMaximizedGroup()
      ? group.api.isMaximized()
      : !containerApi.adjacentGroupInDirection(group, "left") && !containerApi.adjacentGroupInDirection(group, "up"),
  );
  const isWorking = useSessions(({ working, openId }) => openId !== null && working.includes(openId));
  if (useIsConversationShown() || !isFirst) return null;
  return (
    <div className="group-prefix">
      <button className="button quiet small" title={appStrings.openConversation} onClick={openConversation}>
        {isWorking ? <Spinner label={sessionStrings.working} /> : <MessageSquare />}
        <span>{appStrings.conversation}</span>
      </button>
    </div>
  );
}

export function GroupActions({ group, activePanel }: IDockviewHeaderActionsProps) {
  const isMaximised = useShownLayout(() => group.api.isMaximized());
  return (
    <div className="group-actions">
      <NewTabMenu />
      <IconButton
        icon={isMaximised ? Minimize2 : Maximize2}
        label={isMaximised ? strings.restore : strings.maximise}
        onClick={() => activePanel && toggleMaximised(activePanel.id)}
      />
    </div>
  );
}
