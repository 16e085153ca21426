// A confusion matrix whose cells are buttons. It is one stop for Tab; arrows move within it.

import { el } from "./dom.js";

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

// `choose(indices, description, button)` is called with the points behind a cell.
export function confusionMatrix(arm, { classes, labels }, predicted, choose) {
  const members = classes.map(() => classes.map(() => []));
  labels.forEach((label, i) => members[label][predicted[i]].push(i));
  const buttons = members.map((row, truth) =>
    row.map((indices, guess) => {
      const description = `${classes[truth]}, which the ${arm.name} took for ${classes[guess]}`;
      const button = el("button", {
        tabIndex: truth || guess ? -1 : 0,
        ariaLabel: `${indices.length} of class ${description}`,
        "--weight": `${65 * Math.sqrt(indices.length / Math.max(1, row.flat().length))}%`,
        onclick: () => choose(indices, `of class ${description}`, button),
        onkeydown(event) {
          if (!(event.key in ARROWS)) return;
          event.preventDefault();
          buttons[truth + ARROWS[event.key][0]]?.[guess + ARROWS[event.key][1]]?.focus();
        },
      });
      button.append(indices.length ? String(indices.length) : "");
      return button;
    }),
  );
  const heading = (scope, name) => el("th", { scope }, el("span", {}, name));
  const rows = buttons.map((row, k) => el("tr", {}, heading("row", classes[k]), ...row.map((button) => el("td", {}, button))));
  return el(
    "table",
    { className: classes.some((name) => name.length > 2) ? "long" : "", "--arm": arm.colour },
    el("caption", {}, el("strong", {}, arm.name), ": true class down, predicted across"),
    el("thead", {}, el("tr", {}, el("td"), ...classes.map((name) => heading("col", name)))),
    el("tbody", {}, ...rows),
  );
}
