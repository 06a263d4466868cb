// Keeps the inline styles that colour and lay out a document's own text. None can load anything or leave its box.
import type { Element, Root } from "hast";

const ALLOWED = new RegExp(
  `^(?:${[
    "color|background-color|font-(?:family|size|style|weight|variant-caps)|line-height|letter-spacing",
    "text-(?:align|indent|transform|decoration-(?:line|color|style))|vertical-align|white-space(?:-collapse)?",
    "(?:margin|padding)-(?:top|right|bottom|left)|border-(?:top|right|bottom|left)-(?:width|style|color)",
    "border-(?:top|bottom)-(?:left|right)-radius|border-collapse|(?:max-)?(?:width|height)|float|clear|display",
    "flex-(?:direction|wrap|grow|basis)|justify-content|align-items|(?:row|column)-gap|list-style-type|overflow-[xy]",
  ].join("|")})$`,
);
/** Banners often have white text on a gradient. */
const GRADIENT = /^(?:linear|radial)-gradient\((?:[^()]|(?:rgb|hsl)a?\([^()]*\))*\)$/;
const SEE_THROUGH = /^(?:$|rgba|hsla|transparent|currentcolor|inherit|initial|unset|revert|var)/i;

/** The styles that HTML's older attributes stand for. */
function fromAttributes({ tagName, properties: { color, bgColor, align } }: Element): [string, unknown][] {
  const float = tagName === "img" && (align === "left" || align === "right") ? align : undefined;
  return Object.entries({ color, "background-color": bgColor, float });
}

function allowedStyles(element: Element): Map<string, string> {
  // The browser's own parser expands shorthands and escapes. An element that is not on the page loads nothing.
  const { style } = document.createElement("span");
  style.cssText = String(element.properties.style ?? "");
  for (const [name, value] of fromAttributes(element)) {
    if (typeof value === "string" && !style.getPropertyValue(name)) style.setProperty(name, value);
  }
  const all = Array.from(style, (name): [string, string] => [name, style.getPropertyValue(name)]);
  return new Map(
    all.filter(([name, value]) => (name === "background-image" ? GRADIENT.test(value) : ALLOWED.test(name))),
  );
}

function restyle(parent: Root | Element, isOnOwnBackground: boolean) {
  for (const element of parent.children) {
    if (element.type !== "element") continue;
    const styles = allowedStyles(element);
    const properties = { ...element.properties };
    delete properties.style;
    delete properties.color;
    delete properties.bgColor;
    // Authors chose their colours for a white page. With these marks, `document.css` keeps them legible in both themes.
    const background = styles.get("background-color") ?? "";
    const colour = styles.get("color");
    const isOpaque = !SEE_THROUGH.test(background);
    const hasBackground = isOpaque || styles.has("background-image");
    if (hasBackground) properties.dataOwnBackground = isOpaque && colour === undefined ? "alone" : "";
    if (isOpaque) styles.set("--own-background", background);
    if (colour !== undefined && !hasBackground && !isOnOwnBackground && !SEE_THROUGH.test(colour)) {
      properties.dataOwnColour = "";
      styles.set("--own-colour", colour);
    }
    if (styles.size > 0) properties.style = [...styles].map(([name, value]) => `${name}:${value}`).join(";");
    element.properties = properties;
    restyle(element, isOnOwnBackground || hasBackground);
  }
}

/** A rehype plugin. */
export const rehypeStyles = () => (tree: Root) => restyle(tree, false);
