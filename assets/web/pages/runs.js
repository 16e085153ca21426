// The Runs page's list. It reports ids, never places, so a list that has moved cannot mislead.
// Delete takes the chosen runs, so the filter never hides one, and the next tick drops those that do not match.

import { el, setText } from "../core/dom.js";

const WHEN = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hour12: false });
const HEADINGS = ["Name", "Settings", "Test score", "Size", "Last used"];
const PATIENCE = 5000; // Milliseconds for which a click outranks older answers from the server.

export default class RunsView {
  constructor(root, api) {
    Object.assign(this, { root, rows: [], listed: [], matching: [], chosen: [], clicked: 0 });
    this.filter = el("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter the runs", oninput: () => this.list() });
    this.count = el("span", { className: "quiet" });
    this.fold = el("button", { onclick: () => this.send("all", !this.showsAll) });
    this.all = el("input", { type: "checkbox", ariaLabel: "Choose all that are listed" });
    this.all.onchange = () => this.pick(this.all.checked ? this.matching : this.matching.slice(0, 1));
    this.body = el("tbody");
    const head = el("tr", {}, el("th", {}, this.all), ...HEADINGS.map((text) => el("th", { scope: "col" }, text)));
    this.box = el("div", { className: "list" }, el("table", {}, el("thead", {}, head), this.body));
    const sheet = el("link", { rel: "stylesheet", href: `${api}/web/pages/runs.css` });
    sheet.onload = () => {
      root.style.visibility = "";
      this.box.scrollTop = Math.max(0, (this.body.querySelector(".chosen")?.offsetTop ?? 0) - 100);
    };
    root.className = "view runs";
    root.style.visibility = "hidden";
    root.append(sheet, el("div", { className: "bar" }, this.filter, this.count, this.fold), this.box);
  }

  update({ rows, chosen, unlisted, showsAll }, send) {
    const recounted = unlisted !== this.unlisted || showsAll !== this.showsAll;
    Object.assign(this, { send, unlisted, showsAll });
    setText(this.fold, showsAll ? "Show fewer" : `Show ${unlisted} more`);
    this.fold.title = "Runs that you only passed through, and old ones without a name";
    this.fold.hidden = !(showsAll || unlisted);
    if (String(chosen) === String(this.chosen) || Date.now() - this.clicked > PATIENCE) Object.assign(this, { chosen, clicked: 0 });
    const same = JSON.stringify(rows) === JSON.stringify(this.rows);
    this.rows = rows;
    if (same && !recounted && this.chosen.every((id) => this.listed.some((row) => row.id === id))) this.mark();
    else this.list();
  }

  list() {
    const words = this.filter.value.toLowerCase().split(/\s+/);
    const text = ({ id, name, settings, state }) => `${id} ${name || "unnamed"} ${settings} ${state}`.toLowerCase();
    this.matching = this.rows.filter((row) => words.every((word) => text(row).includes(word))).map(({ id }) => id);
    this.listed = this.rows.filter(({ id }) => this.matching.includes(id) || this.chosen.includes(id));
    this.body.replaceChildren(...this.listed.map((row) => this.line(row)));
    const total = this.rows.length;
    const count = `${this.listed.length < total ? `${this.listed.length} of ` : ""}${total} run${total === 1 ? "" : "s"}`;
    const unreadable = this.showsAll && this.unlisted ? `, and ${this.unlisted} unreadable` : "";
    setText(this.count, `${count}${unreadable}. Click one to use it; tick several to compare or delete them.`);
    this.mark();
  }

  line({ id, name, settings, scores, flattered, caveat, state, size, used }) {
    const box = el("input", { type: "checkbox", ariaLabel: `Choose ${name || id}` });
    const toggle = (event) => {
      event.stopPropagation();
      const others = this.chosen.filter((other) => other !== id && this.matching.includes(other));
      this.pick(this.chosen.includes(id) ? others : [...others, id]);
    };
    const figures = flattered && !state ? ["none: fitted to all examples"] : scores.map(([arm, colour, figure]) => el("span", { className: "score", "--arm": colour }, `${arm} ${figure}`));
    return el(
      "tr",
      { onclick: () => this.pick([id]) },
      el("td", { onclick: toggle }, box),
      el("td", { className: name ? "named" : "quiet", title: `${name} ${id}`.trim() }, el("button", {}, name || "Unnamed")),
      el("td", { title: settings }, settings),
      el("td", { title: caveat }, caveat ? el("em", {}, "leak: ") : "", ...(flattered && state ? [] : figures), el("em", {}, state === "evicted" ? "" : state)),
      el("td", {}, state === "evicted" ? el("em", {}, state) : size),
      el("td", { className: "quiet" }, used ? WHEN.format(1000 * used) : "not yours"),
    );
  }

  pick(ids) {
    if (ids.length && String(ids) !== String(this.chosen)) {
      Object.assign(this, { chosen: ids, clicked: Date.now() });
      this.send("pick", { ids, time: this.clicked });
    }
    this.mark();
  }

  mark() {
    this.listed.forEach(({ id }, k) => {
      const line = this.body.children[k];
      line.querySelector("input").checked = line.classList.toggle("chosen", this.chosen.includes(id));
    });
    this.all.checked = this.matching.length > 1 && this.matching.every((id) => this.chosen.includes(id));
  }

  destroy() {
    this.root.remove();
  }
}
