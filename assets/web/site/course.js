// What a site has, as gdvm/publish writes it, and fetching its files.

/** @import { Listed } from "../lesson/types.js" */
/** @import { Result } from "../work/entries.js" */
/** @import { FirstKeys } from "../work/format_1.js" */

/**
 * @typedef {Record<string, string>} Place Where each control stands, as a link spells it.
 *
 * @typedef {object} Control
 * @property {string} name
 * @property {string} label
 * @property {string} hint
 * @property {boolean} slider
 * @property {[string, string][]} options Each value, with its title.
 * @property {number} [latentDim] For β: the dimension that the page opens with.
 * @property {boolean} [movesBeta] For the dimension: whether it carries β along.
 *
 * @typedef {{ place: Place, file: string }} Choice One recorded place of a page's controls.
 * @typedef {{ controls: Control[], choices: Choice[] }} Offer The first choice is the opening one.
 * @typedef {{ view?: string, classes?: string, measure?: string, curves?: string, label?: string }} ViewSettings
 *
 * @typedef {object} Explained What a lesson says of a choice. One that diverged has none of it.
 * @property {Result} [run]
 * @property {string} picture A file.
 * @property {string} caption
 * @property {string} table
 * @property {string} plot
 * @property {Record<string, string>} numbers
 * @property {string[]} alone
 * @property {string[]} amongAll
 *
 * @typedef {Choice & Explained} Recorded
 * @typedef {object} Recordings A `try` or `maps` step's block.
 * @property {"try" | "maps"} kind
 * @property {string[]} controlNames
 * @property {Control[]} controls
 * @property {Recorded[]} choices
 * @property {Place} view
 * @property {boolean} needsApp
 *
 * @typedef {{ arrangements: { clouds: number[][], results: string[] }[] }} Arranged A `clouds` step's.
 *
 * @typedef {object} Course
 * @property {string} id It stays when the site is published again or moved.
 * @property {string} title
 * @property {Offer} lab
 * @property {{ key: string, title: string, file: string }[]} landscapes
 * @property {{ title: string, sentence: string, file: string, curves: string, place: Place }[]} tour
 * @property {string[]} appOnly The parameters of the app's links that mean nothing here.
 * @property {(Listed & { files: string[] })[]} lessons Each has a file for each seed that it deals.
 * @property {string[]} credits
 * @property {string} handInHead
 * @property {FirstKeys} firstKeys
 */

const KEPT = 40; // Files held in memory. The browser's cache has the rest.

/** @type {Map<string, Promise<any>>} */
const kept = new Map();

/** A server that sets Content-Encoding has had the file unzipped already. @param {string} name */
async function fetchJson(name) {
  const response = await fetch(`files/${name}`);
  if (!response.ok) throw new Error("missing");
  const content = await response.blob();
  const [first] = new Uint8Array(await content.slice(0, 1).arrayBuffer());
  const stream = content.stream();
  const plain = first === 0x1f ? stream.pipeThrough(new DecompressionStream("gzip")) : stream;
  return new Response(plain).json();
}

/** @param {string} name @returns {Promise<any>} */
export function load(name) {
  const file = kept.get(name) ?? fetchJson(name);
  kept.delete(name);
  kept.set(name, file);
  for (const old of [...kept.keys()].slice(0, -KEPT)) kept.delete(old);
  file.catch(() => kept.delete(name));
  return file;
}

/** What to tell the reader when `load` has failed. @param {unknown} error */
export function whyNotLoaded(error) {
  if (location.protocol === "file:") {
    return "A browser does not fetch recordings from a folder. Open this site from a web server.";
  }
  return error instanceof Error && error.message === "missing"
    ? "A file of this site is missing. If the course has just been updated, reload the page."
    : "A file of this site could not be loaded. Check your connection.";
}

/** A probe's file for each arm, as the answer of live/probes.js. @param {string[]} files */
function loadProbe(files) {
  return Promise.all(files.map(load)).then(
    (arms) => ({ arms: arms.map((arm) => (arm.record ? arm : null)), complete: true }),
    (error) => ({ arms: [], complete: true, message: whyNotLoaded(error) }),
  );
}

/** A comparison's file and those of its arms, as the bundle of core/sources.js. @param {string} name */
export async function loadBundle(name) {
  const { run, points, arms, sentences, probes = {} } = await load(name);
  const [{ data, sheet }, ...packed] = await Promise.all([points, ...arms].map(load));
  return {
    run: { ...run, data },
    statuses: packed.map((arm) => arm.status),
    frames: sentences.map((/** @type {string} */ sentence, /** @type {number} */ index) => ({
      sentence,
      arms: packed.map((arm) => arm.frames[index] ?? null),
    })),
    maps: { tsne: packed.map((arm) => arm.tsne) },
    probes: Object.fromEntries(
      Object.entries(probes).map(([probe, files]) => [probe, () => loadProbe(files)]),
    ),
    sheet: sheet && `files/${sheet}`,
  };
}
