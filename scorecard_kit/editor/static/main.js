// Draws every part of the page from the server's state.

import { drawCard } from "./card.js";
import { drawChart } from "./chart.js";
import { drawControls } from "./controls.js";
import { drawPeriods } from "./periods.js";
import { drawReasons } from "./reasons.js";
import { command, follow, page } from "./server.js";
import { drawBanner, drawToolbar, save } from "./toolbar.js";
import { drawVariables } from "./variables.js";

function drawPage() {
  const { state } = page;
  drawBanner();
  if (!state) return;
  document.title = `${state.variable.name} · ${state.title}`;
  document.getElementById("page").inert = page.stopped || state.ended;
  document.body.dataset.revision = state.revision;
  document.body.dataset.working = state.card.pending ? "card" : state.findings.pending ? "findings" : "";
  drawToolbar(state);
  drawVariables(state);
  drawControls(state.variable);
  drawReasons(state.variable);
  drawPeriods(state.variable);
  drawChart(state.variable);
  drawCard(state);
}

document.addEventListener("keydown", (event) => {
  if (!page.state || document.querySelector("dialog")) return;
  const key = event.key.toLowerCase();
  const typing = event.target.matches("input, textarea");
  const control = event.ctrlKey || event.metaKey;
  if (control && key === "s" && page.state.file) save();
  else if (typing) return;
  else if (control && (key === "y" || (key === "z" && event.shiftKey))) command("redo");
  else if (control && key === "z") command("undo");
  else if (key === "/") document.querySelector("#search input").focus();
  else return;
  event.preventDefault();
});
addEventListener("resize", drawPage);
follow(drawPage);
