// Labels for token counts.

export const strings = {
  noSuchRun: (revision: number) => `This session has no record of <cell ${revision}>.`,
  tokens: {
    brief: (input: string, cachedPercent: number | null, output: string) =>
      `${input} tokens in${cachedPercent === null ? "" : ` (${cachedPercent}% cached)`}, ${output} out`,
    total: (all: string) => `${all} tokens`,
    exact: (input: string, cached: string, output: string) =>
      `${input} tokens in, of which ${cached} came from the cache; ${output} out`,
  },
};
