// The terminal's font and colours, from the page's own.
import type { ITerminalOptions } from "@xterm/xterm";

export function appearance(): ITerminalOptions {
  const style = getComputedStyle(document.documentElement);
  const value = (name: string) => style.getPropertyValue(`--${name}`).trim();
  const isDark = document.documentElement.dataset.scheme === "dark";
  return {
    fontFamily: value("mono"),
    fontSize: 12,
    lineHeight: 1.15,
    // Programs choose their colours for one kind of background.
    minimumContrastRatio: 4.5,
    theme: {
      background: value("page"),
      foreground: value("text"),
      cursor: value("accent"),
      cursorAccent: value("page"),
      selectionBackground: value("marker"),
      scrollbarSliderBackground: value("line-strong"),
      black: value(isDark ? "line" : "text"),
      brightBlack: value("muted"),
      white: value(isDark ? "text" : "line"),
      brightWhite: value("paper"),
      red: value("danger"),
      brightRed: value("danger"),
      green: value("success"),
      brightGreen: value("success"),
      yellow: value("warning"),
      brightYellow: value("orange"),
      blue: value("blue"),
      brightBlue: value("blue"),
      magenta: value("purple"),
      brightMagenta: value("purple"),
      cyan: value("accent"),
      brightCyan: value("accent"),
    },
  };
}
