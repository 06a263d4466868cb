// The features that follow the open session, and those that hear events.
import { artifacts } from "../artifacts/store";
import { clocks } from "../cells/clocks";
import { children } from "../children/store";
import { steering } from "../conversation/steering";
import { conversation } from "../conversation/store";
import { environments } from "../environments/store";
import { arrivals } from "../files/arrivals";
import { opened } from "../files/opened";
import { files } from "../files/store";
import { logins } from "../jobs/logins";
import { jobs } from "../jobs/store";
import { interrupts } from "../kernel/interrupts";
import { kernels } from "../kernel/store";
import { stale } from "../notebook/stale";
import { notebook } from "../notebook/store";
import { projects } from "../projects/feature";
import { protection } from "../protection/store";
import { reach } from "../reach/store";
import { reproductions } from "../reproduce/store";
import { requests } from "../requests/store";
import { grants } from "../sandbox/store";
import { sleep } from "../sleep/store";
import type { Feature } from "../state/feature";
import { timeline } from "../timeline/store";
import { undoMarks } from "../undo/marks";

const WORKSPACE: Feature[] = [opened, files, arrivals, artifacts, protection, reproductions, jobs, undoMarks];
export const FEATURES: Feature[] = [
  conversation,
  notebook,
  kernels,
  stale,
  requests,
  children,
  reach,
  projects,
  ...WORKSPACE,
];
export const LISTENERS = [...FEATURES, clocks, environments, grants, interrupts, logins, sleep, steering, timeline];
/** The others never hear of a child's turn, cells or kernels. */
export const CHILD_LISTENERS = [children, requests, clocks, environments, logins, timeline, ...WORKSPACE];
