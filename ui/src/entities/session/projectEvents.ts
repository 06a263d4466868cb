// Keeps the projects in step with the backend.
import type { SessionFollower } from "@/shared/state/follower";
import { runInBackground } from "@/shared/state/notices";
import { loadProjects, useProjects } from "./projects";

export const projects: SessionFollower = {
  open: loadProjects,
  apply(event) {
    if (event.type !== "projects_changed") return;
    useProjects.setState(({ changes }) => ({ changes: changes + 1 }));
    runInBackground(loadProjects());
  },
};
