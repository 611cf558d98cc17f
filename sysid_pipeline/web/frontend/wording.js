// The library's messages name its commands and options. Here each becomes the page's control that does the same.

const CONTROLS = {
  "sysid add": "“Add logs” on the Data step",
  "sysid add --train": "“Add logs” on the Data step, as train",
  "sysid add --validation": "“Add logs” on the Data step, as validation",
  "sysid audit": "the Audit tab",
  "sysid calibrate": "“What to fit” on the Robot step",
  "sysid excite": "“Design a motion” on the New log tab",
  "sysid export": "the Export tab",
  "sysid fix": "the button here",
  "sysid run": "“Solve”",
  "--floor": "the floor's height",
  "--link": "the tool's link",
  "--mapping": "a mapping",
  "--spacing": "the sockets' distance",
  "--timestep": "the time step",
};
// A command with its options, or an option alone. The backticks around either go with it.
const TERMINAL =
  /`sysid [^`]+`|`--[a-z][^`]*`|sysid [a-z-]+(?: --?[\w-]+(?: [A-Z]+)?)+|(?<![\w/-])--to \w+|(?<![\w/-])--[a-z][a-z-]*/g;

/** @param {string} text */
export function inThePagesWords(text) {
  return text.replace(TERMINAL, (found) => {
    const plain = found.replaceAll("`", "");
    const target = plain.match(/^(?:sysid export )?--to (\w+)$/)?.[1];
    if (target) return found === plain ? target : `the ${target} export`;
    return CONTROLS[plain] ?? `\`${plain}\` (in a terminal)`;
  });
}
