// The console in its tab, with the cards that its lines raise.
import { Console } from "@/features/console/Console";
import { PermissionCard } from "@/features/conversation/permissions/Permissions";

export const ConsoleTab = () => <Console PermissionCard={PermissionCard} />;
