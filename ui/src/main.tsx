// The page's entry point.
import "@/shared/design/theme.css";
import "@/shared/design/controls.css";
import "@/shared/design/overlays.css";
import { createRoot } from "react-dom/client";
import { App } from "@/app/App";
import { start } from "@/app/start";
import { Translated } from "@/shared/locale/Translated";

start();
const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <Translated>
      <App />
    </Translated>,
  );
}
