// A Vite plugin for the dev server: starts `assay web`, and forwards the page's API requests to it.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Plugin } from "vite";

/** The routes of `assay web` other than the UI's own files. */
const BACKEND_ROUTES = "^/(api/|downloads/|output-frame)";

/** Resolves to the backend's address, with its token. */
async function startBackend(program: string): Promise<URL> {
  // `assay web` needs a folder with an index.html, though Vite serves the pages here.
  const env = { ...process.env, ASSAY_UI_DIR: import.meta.dirname };
  const child = spawn(program, ["web", "--no-open"], { env, stdio: ["ignore", "pipe", "inherit"] });
  process.once("exit", () => child.kill());
  return new Promise((resolve, reject) => {
    createInterface(child.stdout).once("line", (line) => resolve(new URL(line)));
    child.once("error", (error) => reject(new Error(`Could not start ${program}: ${error.message}`)));
    child.once("exit", (code) => reject(new Error(`\`${program} web\` ended with status ${code}.`)));
  });
}

/** Vite evaluates this module again when its configuration changes, and the backend must outlive that. */
const started = globalThis as { assayBackend?: Promise<URL> };

export function devBackend(): Plugin {
  let backend: URL;
  return {
    name: "dev-backend",
    apply: (_, { command, mode }) => command === "serve" && mode === "development",

    async config() {
      const program = process.env.ASSAY_BIN;
      if (!program) throw new Error("Run scripts/dev, or set ASSAY_BIN to the `assay` program.");
      started.assayBackend ??= startBackend(program);
      backend = await started.assayBackend;
      // Host, Origin and the token pass through unchanged, so the backend checks them as usual.
      return { server: { host: "127.0.0.1", proxy: { [BACKEND_ROUTES]: { target: backend.origin, ws: true } } } };
    },

    configureServer(server) {
      server.printUrls = () => server.config.logger.info(`  Open ${server.resolvedUrls?.local[0]}${backend.search}`);

      // Downloads need the cookie that the backend sets when its first page is opened with the token.
      server.middlewares.use((request, response, next) => {
        if (!request.url?.startsWith("/?token=")) return next();
        fetch(backend.origin + request.url, { method: "HEAD" }).then(({ headers }) => {
          response.setHeader("set-cookie", headers.getSetCookie());
          next();
        }, next);
      });
    },
  };
}
