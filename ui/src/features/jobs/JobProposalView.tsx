// The job that a permission card asks about.
import type { JobProposal } from "@/shared/api/bindings";
import { describeResources, Fact, Paths } from "./Facts";
import { strings } from "./strings";

export function JobProposalView({ job: { name, script, resources, inputs, outputs } }: { job: JobProposal }) {
  return (
    <>
      <dl className="job-facts">
        <Fact name="name">{name}</Fact>
        <Fact name="resources">{describeResources(resources)}</Fact>
        <Fact name="inputs">
          <Paths paths={inputs} />
        </Fact>
        <Fact name="outputs">
          <Paths paths={outputs} />
        </Fact>
      </dl>
      <pre tabIndex={0} role="group" aria-label={strings.views.script}>
        {script}
      </pre>
    </>
  );
}
