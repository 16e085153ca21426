// Where a student's log is kept: in the browser for a site, and on the server for the app.

import { ask } from "../core/network.js";
import { isEntry, union } from "./entries.js";
import { fromFormat1 } from "./format_1.js";

/** @import { Entry } from "./entries.js" */
/** @import { FirstKeys } from "./format_1.js" */

/**
 * @typedef {{ lesson: string, number: number, question: string }} Vote `number` is the step's.
 *
 * @typedef {object} Store
 * @property {() => Promise<Entry[]>} load It may leave out entries that it has given before.
 * @property {(entries: Entry[]) => Promise<void>} append
 * @property {string} problem Why work is not being kept. Neither method throws.
 * @property {boolean} [isRemote]
 * @property {Vote | null} [vote] The question that the class is voting on.
 * @property {string} [returnCode] With it, a student in class gets their work back on any device.
 */

const FORMAT = 2;
const HAND_IN_FIRST = "Hand in before you close or reload this page.";
const KEEPALIVE_LETTERS = 15_000; // A browser refuses more than 64 KB of such requests.

/** A store that keeps nothing. @returns {Store} */
export const noStore = () => ({ load: async () => [], append: async () => {}, problem: "" });

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** A log under one key of localStorage. */
class StoredLog {
  /** @param {() => Storage} storage Even asking for it throws where a browser blocks it. @param {string} key */
  constructor(storage, key) {
    this.storage = storage;
    this.key = key;
    /** @type {Entry[]} Entries that could not be written yet. */
    this.unwritten = [];
    this.failure = "";
    this.damage = "";
  }

  /** @param {(entries: Entry[]) => Entry[]} [change] @returns {Entry[]} */
  edit(change) {
    let entries = change ? change(this.unwritten) : this.unwritten;
    this.unwritten = entries;
    try {
      const text = this.storage().getItem(this.key);
      const stored = text === null ? { format: FORMAT, entries: [] } : parsed(text);
      if (stored?.format > FORMAT) {
        this.failure = `A newer version of this course saved your earlier answers, and they are left as they are. New ones are not kept. ${HAND_IN_FIRST}`;
        return entries;
      }
      const isWhole = Array.isArray(stored?.entries) && stored.entries.every(isEntry);
      if (isWhole) entries = union(change ? change(stored.entries) : stored.entries, entries);
      else {
        this.storage().setItem(`${this.key} damaged`, text ?? "");
        this.damage = "Your earlier answers were damaged, and have been set aside.";
      }
      if (change || this.unwritten.length || !isWhole) {
        this.storage().setItem(this.key, JSON.stringify({ format: FORMAT, entries }));
      }
      [this.unwritten, this.failure] = [[], ""];
    } catch {
      this.failure = `This browser does not let the page keep your answers. ${HAND_IN_FIRST}`;
    }
    return entries;
  }
}

/** @implements {Store} */
export class BrowserStore {
  /**
   * @param {() => Storage} storage
   * @param {string} site The site's identity, which outlasts a change of its address.
   * @param {string} path The page's, under which format 1 was stored.
   * @param {FirstKeys} firstKeys
   */
  constructor(storage, site, path, firstKeys) {
    this.log = new StoredLog(storage, `gdvm-site ${site}`);
    /** @type {Entry[]} What this tab has added. */
    this.added = [];
    const folder = path.replace(/index\.html$/, "");
    try {
      const old = parsed(storage().getItem(`gdvm-course ${folder}`) ?? "");
      if (old) this.log.edit((entries) => union(fromFormat1(old, firstKeys), entries));
      // A site that was built anew in an empty folder has another identity at the same address.
      const earlier = storage().getItem(`gdvm-site-at ${folder}`) ?? site;
      if (earlier !== site) this.append(new StoredLog(storage, `gdvm-site ${earlier}`).edit());
      storage().setItem(`gdvm-site-at ${folder}`, site);
    } catch {
      this.log.damage = "Your earlier answers could not be read. They are left as they are.";
    }
  }

  get problem() {
    return this.log.failure || this.log.damage;
  }

  /** localStorage has no lock, so another tab may have written over what this one added. */
  async load() {
    const stored = this.log.edit();
    const whole = union(stored, this.added);
    if (whole.length > stored.length) await this.append([]);
    return whole;
  }

  /** @param {Entry[]} added */
  async append(added) {
    this.added = union(this.added, added);
    this.log.edit((entries) => union(entries, this.added));
  }
}

/**
 * Entries wait in localStorage until the server has stored them, so they outlast a reload while the
 * server is away, its disk is full or the join code has changed.
 * @implements {Store}
 */
export class ServerStore {
  /** @param {string} api @param {() => Storage} storage @param {string} person */
  constructor(api, storage, person) {
    this.url = `${api}/answers`;
    this.outbox = new StoredLog(storage, `gdvm-unsent ${person}`);
    this.isRemote = true;
    this.problem = "";
    /** @type {Vote | null} */
    this.vote = null;
    this.returnCode = "";
    this.lastLoaded = "";
  }

  async load() {
    const unsent = this.outbox.edit();
    const failure = unsent.length ? await this.send(unsent) : "";
    const reply = await ask(`${this.url}?after=${encodeURIComponent(this.lastLoaded)}`);
    this.problem = failure || reply.error || reply.problem;
    if (reply.error) return unsent;
    this.vote = reply.vote;
    this.returnCode = reply.returnCode;
    this.lastLoaded = reply.entries.at(-1)?.id ?? this.lastLoaded;
    return [...reply.entries, ...unsent];
  }

  /** @param {Entry[]} added */
  async append(added) {
    this.problem = await this.send(this.outbox.edit((entries) => union(entries, added)));
  }

  /** Returns the problem, if any. @param {Entry[]} entries */
  async send(entries) {
    const body = JSON.stringify({ entries });
    // With keepalive, the request outlasts a page that is being closed or reloaded.
    const keepalive = body.length < KEEPALIVE_LETTERS;
    const reply = await ask(this.url, { method: "PUT", body, keepalive });
    if (reply.error) return `Your latest work is not saved yet. ${reply.error}`;
    if (!reply.saved) return reply.problem;
    const sent = new Set(entries.map(({ id }) => id));
    this.outbox.edit((waiting) => waiting.filter(({ id }) => !sent.has(id)));
    return reply.problem;
  }
}
