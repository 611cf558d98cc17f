// A result: how far to trust it, its errors, and a tab for each kind of detail.
import { Geometry, NextPoses } from "./calibration.js";
import { channelsIn, Errors, mainChannel, rmse } from "./errors.js";
import { change, errorUnit } from "./format.js";
import { Inputs } from "./inputs.js";
import { Motion } from "./motion.js";
import { Card, Empty, Findings, Prose, Switch } from "./parts.js";
import { BaseParameters, TorqueErrors } from "./torque.js";
import { Search, Values } from "./values.js";
import { html, useState } from "./vendor/preact.js";

const TRUST = {
  values: ["good", "Trust the motion and the values"],
  motion: ["warn", "Trust the motion, but not every value"],
  none: ["bad", "Do not trust this fit"],
};

function trustOf({ stopped, trust, accepted, calibration }) {
  if (stopped) return ["bad", `The run stopped in ${stopped.stage}`, stopped.message];
  if (!trust) return accepted ? ["good", "Accepted on held-out data", ""] : ["bad", "Rejected", ""];
  if (calibration && accepted) return ["warn", "Trust the geometry, but not every value", trust.reasons.join(" ")];
  return [...TRUST[trust.level], trust.reasons.join(" ")];
}

function Tiles({ summary, joints }) {
  const tile = (label, key, channel, { before, after } = summary[key]) => {
    const others = [
      [summary.every_sample?.[key]?.after, "on every sample"],
      [summary.undisturbed?.[key]?.after, summary.calibration ? "without the slipped poses" : "where undisturbed"],
      [key === "held_out" && summary.unlike_motion, `expected on unlike ${summary.calibration ? "poses" : "motion"}`],
    ].filter(([figures]) => figures?.[`${channel}_rmse`] && figures[`${channel}_rmse`] !== after[`${channel}_rmse`]);
    return html`<div class="tile">
      <span class="muted">${label} ${channel} error</span>
      <strong>${rmse(after, channel, joints)} <small>${errorUnit(channel, joints).unit}</small></strong>
      <span class="muted">from ${rmse(before, channel, joints)} (${change(before[`${channel}_rmse`], after[`${channel}_rmse`])})${others
        .map(([figures, words]) => `; ${rmse(figures, channel, joints)} ${words}`)
        .join("")}</span>
    </div>`;
  };
  if (!summary.phases.some((phase) => phase.accepted)) {
    const tried = summary.phases.filter((phase) => !phase.skipped);
    return html`<div class="tiles">${tried.map((phase) => tile(`Rejected phase ${phase.name}: held-out`, "", mainChannel(phase.after), phase))}</div>`;
  }
  const values = Object.values(summary.parameters).flatMap(Object.values);
  const sure = values.filter((entry) => entry.verdict === "identifiable").length;
  return html`<div class="tiles">
    ${channelsIn(summary.held_out.after).map((channel) => tile("Held-out", "held_out", channel))}
    ${summary.test.after && tile("Test", "test", mainChannel(summary.test.after))}
    ${
      values.length > 0 &&
      html`<div class="tile"><span class="muted">Values that the data determines</span>
        <strong>${sure} <small>of ${values.length}</small></strong>
        <span class="muted">${summary.phases.filter((phase) => phase.accepted).length} of ${summary.phases.length} phases accepted</span></div>`
    }
  </div>`;
}

const AllFindings = ({ content: { summary } }) =>
  summary.findings.length
    ? html`<${Card}><${Findings} findings=${summary.findings} /><//>`
    : html`<${Empty} title="No findings" />`;

/**
 * `more` adds tabs by title. `step` stands beside the next step, and `action` beside the trust.
 * @param {{content: Json, more?: Record<string, Function>, step?: Json, action?: (open: Function) => Json}} props
 */
export function Outcome({ content, more = {}, step, action }) {
  const { summary, robot } = content;
  const [tone, headline, reasons] = trustOf(summary);
  const warnings = summary.findings.filter((finding) => finding.severity !== "note").length;
  const base = summary.analysis.base_parameters ? { "Base parameters": BaseParameters } : {};
  const first = summary.calibration ? { Geometry, "Poses to add": NextPoses } : { Motion };
  const tabs = { ...first, Values, ...base, Errors, "Model search": Search, Findings: AllFindings, Inputs, ...more };
  const [tab, setTab] = useState(
    summary.accepted
      ? Object.keys(first)[0]
      : summary.phases.some((phase) => phase.accepted) || summary.stopped
        ? "Findings"
        : "Errors",
  );
  const label = (name) =>
    name === "Findings" && warnings ? html`${name} <span class="count">${warnings}</span>` : name;
  return html`
    <section class="trust ${tone}" id="trust">
      <div class="grow"><h1>${headline}</h1><p><${Prose} text=${reasons} /></p></div>
      ${action?.(setTab)}
    </section>
    ${robot && html`<${Tiles} summary=${summary} joints=${robot.joints} />`}
    <${TorqueErrors} summary=${summary} />
    ${summary.next && html`<div class="notice"><p class="grow"><b>Next: </b><${Prose} text=${summary.next} /></p>${step}</div>`}
    <${Switch} kind="tabs" label="Details" options=${Object.keys(tabs).map((name) => [name, label(name)])} value=${tab} onChange=${setTab} />
    <${tabs[tab]} content=${content} />`;
}
