// Keeps the projects in step with the backend.
import type { Feature } from "@/shared/state/feature";
import { attempt } from "@/shared/state/notices";
import { loadProjects, useProjects } from "./projects";

export const projects: Feature = {
  open: loadProjects,
  apply(event) {
    if (event.type !== "projects_changed") return;
    useProjects.setState(({ changes }) => ({ changes: changes + 1 }));
    attempt(loadProjects());
  },
};
