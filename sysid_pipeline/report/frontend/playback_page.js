// A designed motion's preview.html, and a rehearsal's page.
import { ThemeButton } from "./parts.js";
import { Playback } from "./playback.js";
import { html, render } from "./vendor/preact.js";

const content = JSON.parse(document.getElementById("content")?.textContent ?? "");

render(
  html`
    <header class="top"><b class="grow">sysid-pipeline</b><${ThemeButton} /></header>
    <main><${Playback} content=${content} /></main>`,
  /** @type {HTMLElement} */ (document.getElementById("app")),
);
