// Lint rules for the UI.
import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";
import { layers } from "./lint/layers.js";

const EFFECT = "CallExpression:matches([callee.name=/^use.*Effect$/], [callee.property.name=/^use.*Effect$/])";

// React calls whatever an effect returns. Types cannot guard this: `scrollIntoView` is declared to return nothing, and
// returns a promise in Chromium.
const EFFECT_RULES = [
  {
    selector: `${EFFECT}:matches([arguments.0.body.type!=BlockStatement], [arguments.0.async=true])`,
    message: "Write an effect in place, with braces and without `async`, so that it returns nothing by accident.",
  },
  {
    selector: `${EFFECT} > :function ReturnStatement[argument][argument.type!=ArrowFunctionExpression]:not(${EFFECT} > :function :function *)`,
    message: "An effect may return only its clean-up, written in place: `return () => …`.",
  },
];

const STRINGS_RULE = {
  selector: "MemberExpression[object.name=/^(words|strings|.+Strings)$/]:not(:function *, [id.name=words] > .init)",
  message: "The language can change after a module has loaded. Read a string where it is used.",
};

export default defineConfig(
  { ignores: ["dist", "src/shared/api/bindings.ts"] },
  js.configs.recommended,
  ts.configs.strict,
  hooks.configs.flat.recommended,
  { plugins: { assay: { rules: { layers } } }, rules: { "assay/layers": "error" } },
  { rules: { curly: ["error", "multi-line"], "no-nested-ternary": "error" } },
  { rules: { "no-restricted-syntax": ["error", ...EFFECT_RULES] } },
  {
    ignores: ["src/app/locale/**", "src/**/strings.zh.ts"],
    rules: { "no-restricted-syntax": ["error", STRINGS_RULE, ...EFFECT_RULES] },
  },
  {
    ignores: ["src/shared/api/**"],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ group: ["@tauri-apps/*"], message: "Only src/shared/api talks to the backend." }] },
      ],
    },
  },
);
