// Where a file from outside came from: a database, the web or a job.
import { Reference } from "@/entities/source/Reference";
import { JobRow } from "@/features/jobs/JobRow";
import { useJobs } from "@/features/jobs/store";
import type { Provenance } from "@/shared/api/bindings";
import { Code } from "@/shared/editor/Code";
import { strings } from "./strings";

export function Origin({ provenance }: { provenance: Provenance }) {
  if (provenance.kind === "job") return <FromJob {...provenance} />;
  return (
    <section className="lineage-origin">
      <h4 className="eyebrow">{strings.downloadedFrom}</h4>
      <Reference source={provenance.source} />
      <code className="hint">{provenance.url}</code>
    </section>
  );
}

/** A session that was imported or forked has the file, but may not have the job. */
function FromJob({ job_id, name, compute }: Extract<Provenance, { kind: "job" }>) {
  const job = useJobs(({ all }) => all.find((candidate) => candidate.job_id === job_id));
  return (
    <section className="lineage-origin">
      <h4 className="eyebrow">{strings.madeByJob}</h4>
      {job ? (
        <>
          <div className="work">
            <JobRow job={job} />
          </div>
          <Code code={job.script.trimEnd()} syntax="shell" />
        </>
      ) : (
        <p>{strings.jobOn(name, compute)}</p>
      )}
    </section>
  );
}
