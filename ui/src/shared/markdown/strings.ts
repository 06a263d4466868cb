// Words that stand in for parts of Markdown.
export const strings = {
  image: "Image",
  webImage: (address: string) => `Assay loads no images from the web. This one is at ${address}`,
};
