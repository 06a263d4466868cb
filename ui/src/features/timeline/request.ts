// A request's body, on any wire, as parts to read. Whatever is not understood is shown as JSON, never left out.
import type { JsonValue } from "@/shared/api/bindings";
import { strings } from "./strings";

export interface Piece {
  kind: "text" | "json" | "image";
  /** For an image, a `data:` URL. */
  text: string;
}

export interface Section {
  title: string;
  pieces: Piece[];
}

type Fields = Partial<Record<string, JsonValue>>;

const SYSTEM = ["system", "instructions", "systemInstruction", "system_instruction"];
const HISTORY = ["messages", "input", "contents"];
const words = strings.sent;

/** Null if the body is not a JSON object. */
export function sectionsOf(body: string): Section[] | null {
  const request = fieldsOf(parse(body));
  if (!request) return null;
  const options = omit(request, [...SYSTEM, ...HISTORY, "tools"]);
  const given = (keys: string[]) => keys.flatMap((key) => (request[key] === undefined ? [] : [request[key]]));
  return [
    { title: words.options, pieces: json(options) },
    ...given(["tools"]).map((tools) => ({ title: words.tools, pieces: json(tools) })),
    ...given(SYSTEM).map((system) => ({ title: titleOf("system"), pieces: piecesOf(system) })),
    ...given(HISTORY).flat().map(message),
  ];
}

function parse(body: string): JsonValue {
  try {
    return JSON.parse(body);
  } catch {
    return null;
  }
}

const fieldsOf = (value: JsonValue | undefined): Fields | null =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? value : null;
const omit = (fields: Fields, keys: string[]): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([key]) => !keys.includes(key)));
const json = (value: unknown): Piece[] => [{ kind: "json", text: JSON.stringify(value, null, 2) }];
const titleOf = (role: string) => (Object.hasOwn(words.parts, role) ? words.parts[role] : undefined) ?? role;

function message(value: JsonValue): Section {
  const fields = fieldsOf(value);
  const role = fields?.role ?? fields?.type ?? "user";
  return {
    title: titleOf(String(role)),
    pieces: fields ? piecesOf(omit(fields, ["role"]) as JsonValue) : piecesOf(value),
  };
}

function piecesOf(value: JsonValue | undefined): Piece[] {
  if (value === undefined || value === null || value === "") return [];
  if (typeof value === "string") return [{ kind: "text", text: value }];
  if (Array.isArray(value)) return value.flatMap(piecesOf);
  const fields = fieldsOf(value);
  if (!fields) return json(value);
  const image = imageOf(fields);
  if (image) return [{ kind: "image", text: image }];
  const inner = ["text", "content", "parts", "output"].filter((key) => key in fields);
  if (inner.length === 0) return json(fields);
  // Ollama's own wire has bare base64 beside the text.
  const bare = Array.isArray(fields.images) ? fields.images : [];
  const images = bare.map((data): Piece => ({ kind: "image", text: `data:image/png;base64,${String(data)}` }));
  const rest = omit(fields, [...inner, "type", "images"]);
  return [
    ...inner.flatMap((key) => piecesOf(fields[key])),
    ...images,
    ...(Object.keys(rest).length > 0 ? json(rest) : []),
  ];
}

/** Only an image that the request itself holds, so that looking at it fetches nothing. */
function imageOf(fields: Fields): string | null {
  const inline = fieldsOf(fields.source ?? fields.inlineData ?? fields.inline_data);
  const url = inline
    ? `data:${String(inline.media_type ?? inline.mimeType ?? inline.mime_type)};base64,${String(inline.data)}`
    : (fieldsOf(fields.image_url)?.url ?? fields.image_url);
  return typeof url === "string" && url.startsWith("data:image/") ? url : null;
}
