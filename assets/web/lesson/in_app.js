// The app's host of the lesson view. The server trains, explains and stores; Streamlit keeps the address.

import { el } from "../core/dom.js";
import { Lead } from "../core/lead.js";
import { ServerStore } from "../work/stores.js";
import { Worksheet } from "../work/worksheet.js";
import { ServerProjections } from "./app/projections.js";
import { request } from "./app/requests.js";
import { ServerRuns } from "./app/runs.js";
import { TeachersVote } from "./app/vote.js";
import { LessonPage } from "./page.js";
import { button, hint, openDialog, textToCopy } from "./parts.js";

/** @import { Result } from "../work/entries.js" */
/** @import { Desk, Host, Lesson, Listed, Place, Question, Step } from "./types.js" */

/**
 * @typedef {object} Data What gdvm/ui/lessons.py sends.
 * @property {Listed[]} lessons
 * @property {Place} place
 * @property {string} person
 * @property {string} viewer
 * @property {"alone" | "teacher" | "student"} role
 * @property {boolean} projector
 * @property {string} css
 * @property {string} handInHead
 */

/** The same text for the same place. @param {Place} place */
const spelled = (place) => JSON.stringify(Object.entries({ step: "1", ...place }).sort());

/** @implements {Host} */
class AppHost {
  /** @param {HTMLElement} root @param {string} api */
  constructor(root, api) {
    this.root = root;
    this.api = api;
    this.title = "GDVM Lab";
    this.whereKept = "It is saved as you type.";
    /** @type {Data} */
    this.data = /** @type {any} */ (null);
    /** @type {Promise<Worksheet>} */
    this.sheet = /** @type {any} */ (null);
    /** @type {(name: string, value: unknown) => void} */
    this.send = () => {};
    /** @type {Map<string, Promise<Lesson>>} */
    this.loaded = new Map();
    /** @type {LessonPage | null} */
    this.page = null;
    this.shownPlace = "";
    this.lead = new Lead((/** @type {Data} */ { place }) => {
      if (spelled(place) !== this.shownPlace) this.open(place);
    });
    this.projectorButton = button("Projector", () => this.send("projector", !this.data.projector));
    this.projectorButton.classList.add("projector");
    const handIn = button("Hand in", () => this.page?.openHandIn());
    this.tools = [handIn, button("Share", () => this.openShare()), this.projectorButton];
    root.onclick = (event) => this.followLink(event);
    root.onkeydown = (event) => {
      // Streamlit would take the letters for its shortcuts.
      if (/** @type {Element} */ (event.target).matches("input, textarea")) event.stopPropagation();
    };
  }

  get lessons() {
    return this.data.lessons;
  }

  get handInHead() {
    return this.data.handInHead;
  }

  get isInClass() {
    return this.data.role === "student";
  }

  /** @param {Data} data @param {(name: string, value: unknown) => void} send */
  update(data, send) {
    if (!this.data) {
      this.root.append(el("style", {}, data.css));
      this.sheet = Worksheet.open(new ServerStore(this.api, () => localStorage, data.person));
    }
    this.data = data;
    this.send = send;
    this.projectorButton.ariaPressed = data.projector;
    this.lead.receive(data, { place: spelled(data.place) });
    const experiment = this.page?.view?.experiment;
    if (experiment instanceof ServerRuns) experiment.draw(); // It may have to grow for the projector.
  }

  /** @param {Place} place */
  open(place) {
    const before = this.page;
    const wasInMenu = before?.node.querySelector("#lesson-menu:focus");
    before?.destroy();
    before?.node.remove();
    this.shownPlace = spelled(place);
    this.page = new LessonPage(this, place);
    this.root.append(this.page.node);
    if (!before) return;
    this.page.node.scrollIntoView();
    this.page.node.querySelector(wasInMenu ? "#lesson-menu" : "h1").focus({ preventScroll: true });
  }

  /** The page turns at once, and Streamlit follows with the address. @param {Place} place */
  go(place) {
    this.open(place);
    this.keepInAddress(place);
  }

  /** @param {Place} place */
  keepInAddress(place) {
    this.shownPlace = spelled(place);
    this.lead.take({ place: this.shownPlace });
    this.send("place", place);
  }

  /** A reload must not put a control back to where the link had it. @param {Place} place */
  moved({ lesson, step, review }) {
    const isLinked = Object.keys(this.data.place).some(
      (name) => !["lesson", "step"].includes(name),
    );
    if (isLinked && !review) this.keepInAddress({ lesson, step });
  }

  /** @param {Place} place */
  addressOf(place) {
    return `${location.origin}${location.pathname}?${new URLSearchParams(place)}`;
  }

  /** The address bar names only the step, so that Back does not visit every move of a control. */
  openShare() {
    if (!this.page) return;
    const link = textToCopy("Link", this.addressOf(this.page.shared), 3);
    const about = hint("It opens this step with your settings, and holds none of your answers.");
    openDialog(this.page.node, "Share", link, about);
  }

  /** @param {MouseEvent} event */
  followLink(event) {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (!link || link.target || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (link.href.startsWith(this.addressOf({}))) {
      this.go(Object.fromEntries(new URLSearchParams(link.search)));
    } else window.open(link.href, "_blank", "noopener");
  }

  /**
   * A lesson that is here already is shown at once, and fetched again in case it has been edited.
   * @param {string} name @param {string} [seed]
   * @returns {Promise<Lesson>}
   */
  async load(name, seed = "") {
    const address = `${this.api}/lessons?${new URLSearchParams({ lesson: name, seed })}`;
    const key = `${address} ${(await this.sheet).id}`; // Going on from a file may change the seed.
    const [earlier, latest] = [this.loaded.get(key), request(address)];
    latest.then(() => this.loaded.set(key, latest)).catch(() => {});
    return earlier ?? latest;
  }

  /** @param {any} block @param {Desk} desk */
  experiment(block, desk) {
    return new (block.kind === "try" ? ServerRuns : ServerProjections)(block, desk, this);
  }

  /** @param {Lesson} lesson @param {Step} step @param {Result[]} runs */
  explain(lesson, step, runs) {
    const order = { lesson: lesson.name, step: step.key, runs };
    return request(`${this.api}/lessons/explanation`, order);
  }

  /** @param {Lesson} lesson @param {Record<string, Result[]>} runs */
  exhibits(lesson, runs) {
    return request(`${this.api}/lessons/exhibits`, { lesson: lesson.name, runs });
  }

  /** @param {Question} question @param {() => void} changed */
  voteTools(question, changed) {
    return this.data.role === "teacher" ? new TeachersVote(question, this.api, changed) : null;
  }

  destroy() {
    this.lead.drop();
    this.page?.destroy();
    this.root.remove();
  }
}

export default AppHost;
