// Words of the timeline, and of the view of a request.
export const strings = {
  empty: "Every model call, tool and cell is listed here, with what it took and what was sent.",
  earlier: "Show earlier work",
  between: "Outside a question",
  question: "An earlier question",
  child: "An agent",
  kinds: { model: "Model", tool: "Tool", cell: "Cell" },
  purposes: { summary: "Summary", llm: "Side question", title: "Title" } as Partial<Record<string, string>>,
  cutOff: "Cut off",
  open: "Show exactly what was sent",
  tokens: {
    brief: (input: string, cachedPercent: number | null, output: string) =>
      `${input} tokens in${cachedPercent === null ? "" : ` (${cachedPercent}% cached)`}, ${output} out`,
    total: (all: string) => `${all} tokens`,
    exact: (input: string, cached: string, output: string) =>
      `${input} tokens in, of which ${cached} came from the cache; ${output} out`,
  },
  sent: {
    title: "What was sent",
    view: "View",
    views: { readable: "Readable", raw: "Raw" },
    loading: "Reading the request",
    note: "This is the whole body. Its headers, which hold the key, are not kept.",
    more: (chars: number) => `Show more (${chars.toLocaleString("en")} characters left)`,
    page: (at: number, all: number) => `Page ${at} of ${all}`,
    previous: "Previous page",
    next: "Next page",
    image: "An image that was sent",
    parts: {
      system: "System",
      developer: "System",
      user: "User",
      assistant: "Model",
      model: "Model",
      tool: "Tool result",
      function_call: "Tool call",
      function_call_output: "Tool result",
      reasoning: "Reasoning",
    } as Partial<Record<string, string>>,
    tools: "Tools",
    options: "Options",
  },
};
