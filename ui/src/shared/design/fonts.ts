// The fonts of the first screen.

const FAMILIES = ["Inter Variable", "JetBrains Mono Variable", "Source Serif 4 Variable"];

/** Text laid out before the fonts load is laid out twice, the first time after a slow search for a fallback font. */
export const loadFonts = () => Promise.allSettled(FAMILIES.map((family) => document.fonts.load(`1em "${family}"`)));
