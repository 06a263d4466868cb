// A spinner for work in progress.
import { LoaderCircle } from "lucide-react";

export const Spinner = ({ label }: { label: string }) => (
  <span className="spinner" role="img" aria-label={label}>
    <LoaderCircle />
  </span>
);
