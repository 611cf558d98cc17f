// What a log leaves open, all at once. Each answer stands beside a plot of the columns that it would read.
import { html, useState } from "../../report/frontend/vendor/preact.js";
import { Action } from "./controls.js";

const [WIDTH, HEIGHT] = [260, 56];

/** The first of each column's values, on one scale. @param {{traces: {channel: string, name: string, values: number[]}[]}} props */
function Sketch({ traces }) {
  const all = traces.flatMap((trace) => trace.values);
  const [low, high] = [Math.min(...all), Math.max(...all)];
  const points = (values) =>
    values.map((value, row) => `${(WIDTH * row) / values.length},${(HEIGHT * (high - value)) / (high - low || 1)}`);
  const label = traces.map((trace) => `${trace.name} as ${trace.channel}`).join(", and ");
  return html`<figure class="sketch">
    <svg viewBox="0 -1 ${WIDTH} ${HEIGHT + 2}" role="img" aria-label=${label}>
      ${traces.map((trace, index) => html`<polyline class="trace-${index}" points=${points(trace.values).join(" ")} />`)}
    </svg>
    <figcaption>${traces.map((trace, index) => html`<span class="trace-${index}">${trace.name} </span>`)}</figcaption>
  </figure>`;
}

/**
 * `onAnswer` gets the `edits` of the chosen options, or their `changes` if no workspace holds the log yet.
 * @param {{questions: Json[], label?: string, disabled?: boolean, onAnswer: (edits: Json[]) => unknown}} props
 */
export function Questions({ questions, label = "Use these answers", disabled, onAnswer }) {
  const [answers, setAnswers] = useState(/** @type {Record<string, number>} */ ({}));
  const setAnswer = (question, answer) => setAnswers({ ...answers, [question]: answer });
  const editsOf = (option) => option.edits ?? option.changes;
  const chosen = () =>
    questions.flatMap(({ question, options, blank }) =>
      options.length
        ? editsOf(options[answers[question] ?? 0])
        : editsOf(blank).map((edit) => (edit.value === "?" ? { ...edit, value: answers[question] } : edit)),
    );
  const lacking = questions.some(({ question, options }) => !options.length && !(answers[question] > 0));
  const choice = (question, option, index) => html`<label class="row">
    <input type="radio" name=${question} checked=${index === (answers[question] ?? 0)} onChange=${() => setAnswer(question, index)} />
    <span class="grow">${option.label}</span>
    ${option.traces?.length > 0 && html`<${Sketch} traces=${option.traces} />`}
  </label>`;
  const numberField = (question) =>
    html`<input type="number" min="0" step="any" aria-label=${question} onInput=${(event) => setAnswer(question, event.target.valueAsNumber)} />`;
  return html`<div class="questions">
    ${questions.map(
      ({ question, options }) => html`<fieldset>
        <legend>${question}</legend>
        ${options.length ? options.map((option, index) => choice(question, option, index)) : numberField(question)}
      </fieldset>`,
    )}
    <${Action} kind="primary" disabled=${lacking || disabled} onClick=${() => onAnswer(chosen())}>${label}<//>
  </div>`;
}
