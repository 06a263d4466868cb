// How the UI is bundled.
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** KaTeX lists each font in three formats, and every webview reads the first. */
const woff2Only: Plugin = {
  name: "katex-woff2-only",
  enforce: "pre",
  transform: (css, id) =>
    id.endsWith("katex.min.css") ? css.replace(/,url\([^)]+\) format\("(?:woff|truetype)"\)/g, "") : null,
};

export default defineConfig({
  plugins: [react(), woff2Only],
  build: {
    // The content security policy allows no `data:` fonts.
    assetsInlineLimit: 0,
    // The bundle is read from the binary, not from a network. Plotly is the largest part.
    chunkSizeWarningLimit: 5500,
    reportCompressedSize: false,
  },
});
