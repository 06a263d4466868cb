// The signature of the call that is being typed, above the cursor.
import { Prec, StateEffect, StateField, type Extension } from "@codemirror/state";
import { keymap, showTooltip, ViewPlugin, type EditorView, type Tooltip, type ViewUpdate } from "@codemirror/view";
import { call } from "@/shared/api/backend";
import type { Signature } from "@/shared/api/bindings";
import { atCursor, type KernelTarget } from "./cursor";

const DELAY_MS = 120;

const show = StateEffect.define<Tooltip | null>();

const shown = StateField.define<Tooltip | null>({
  create: () => null,
  update(tooltip, { effects, changes, docChanged }) {
    for (const effect of effects) if (effect.is(show)) return effect.value;
    return tooltip && docChanged ? { ...tooltip, pos: changes.mapPos(tooltip.pos) } : tooltip;
  },
  provide: (field) => showTooltip.from(field),
});

function hide(view: EditorView): boolean {
  if (!view.state.field(shown, false)) return false;
  view.dispatch({ effects: show.of(null) });
  return true;
}

export function signatureHelp(kernel: KernelTarget): Extension {
  const plugin = ViewPlugin.define((view) => {
    let timer: number | undefined;
    let latestRequest = 0;
    let label: string | undefined;

    async function fetchSignature() {
      const requestId = latestRequest;
      const request = atCursor(view.state, kernel);
      const help = request?.code.includes("(") ? await call("signature_help", request).catch(() => null) : null;
      if (requestId !== latestRequest) return;
      if (!help?.signature || !view.hasFocus) hide(view);
      else if (help.signature.label !== label || !view.state.field(shown)) {
        label = help.signature.label;
        view.dispatch({ effects: show.of(tooltipOf(help.signature, view.state.selection.main.head)) });
      }
    }

    function cancelPending() {
      latestRequest++;
      clearTimeout(timer);
    }

    return {
      update({ docChanged, selectionSet, focusChanged, state }: ViewUpdate) {
        if (!docChanged && !((selectionSet || focusChanged) && state.field(shown))) return;
        cancelPending();
        timer = window.setTimeout(fetchSignature, DELAY_MS);
      },
      destroy: cancelPending,
    };
  });
  return [shown, plugin, Prec.high(keymap.of([{ key: "Escape", run: hide }]))];
}

function tooltipOf({ label, doc }: Signature, pos: number): Tooltip {
  const part = (tag: string, textContent: string) => Object.assign(document.createElement(tag), { textContent });
  return {
    pos,
    above: true,
    create() {
      const dom = Object.assign(document.createElement("div"), { className: "signature" });
      dom.append(part("code", label), ...(doc ? [part("p", doc)] : []));
      // Scrolling through the text must not take the focus from the editor.
      dom.onmousedown = (event) => event.preventDefault();
      return { dom };
    },
  };
}
