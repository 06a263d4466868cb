// The page's entry point.
import "./design/theme.css";
import "./design/controls.css";
import "./design/overlays.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { start } from "./app/start";
import { Translated } from "./locale/Translated";

start();
const root = document.getElementById("root");
if (root)
  createRoot(root).render(
    <Translated>
      <App />
    </Translated>,
  );
