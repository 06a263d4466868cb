// The fonts of the first screen.

const FAMILIES = ["Inter Variable", "JetBrains Mono Variable", "Source Serif 4 Variable"];

/** Text that is laid out before them is laid out twice, after a slow search of the system's fonts for a stand-in. */
export const loadFonts = () => Promise.allSettled(FAMILIES.map((family) => document.fonts.load(`1em "${family}"`)));
