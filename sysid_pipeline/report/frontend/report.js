// runs/report.html.
import { Outcome } from "./outcome.js";
import { ThemeButton } from "./parts.js";
import { html, render } from "./vendor/preact.js";

const content = JSON.parse(document.getElementById("content")?.textContent ?? "");
const { summary, robot } = content;
const config = summary.advice.find((advice) => advice.text === summary.next)?.config;

render(
  html`
    <header class="top">
      <b>${robot?.name ?? "Robot"}</b><span class="muted grow">System identification report</span>
      ${summary.asset && html`<span class="muted">${summary.accepted ? "Asset" : "Unchanged asset"}: <code>${summary.asset}</code></span>`}
      <${ThemeButton} />
    </header>
    <main><${Outcome} content=${content} step=${config && html`<pre>${config}</pre>`} /></main>`,
  /** @type {HTMLElement} */ (document.getElementById("app")),
);
