// Lint rules for the UI.
import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "src/api/bindings.ts"] },
  js.configs.recommended,
  ts.configs.strict,
  hooks.configs.flat.recommended,
  {
    ignores: ["src/locale/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector:
            "MemberExpression[object.name=/^(words|strings|.+Strings)$/]:not(:function *, [id.name=words] > .init)",
          message: "The language can change after a module has loaded. Read a string where it is used.",
        },
      ],
    },
  },
  {
    ignores: ["src/api/**"],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ group: ["@tauri-apps/*"], message: "Only src/api talks to the backend." }] },
      ],
    },
  },
);
