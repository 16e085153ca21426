// What a player shows, copied at any places of its playhead.
//
// The player itself makes each scene and caption, so a snapshot has its projection, colours and
// zoom. The copies are made in one go, and nothing that happens to the player later alters them.

/**
 * @typedef {object} PanelSnapshot
 * @property {string} name
 * @property {string} colour
 * @property {string} scores
 * @property {string} caption
 * @property {string} footer
 * @property {Record<string, any> | null} scene As core/scatter.js describes it, with the zoom as its view.
 */

/**
 * @typedef {object} Group Points that are drawn alike.
 * @property {string} name
 * @property {(ratio: number) => HTMLCanvasElement} marker
 */

/**
 * @typedef {object} Snapshot
 * @property {string} sentence
 * @property {string} data
 * @property {string} epoch
 * @property {PanelSnapshot[]} panels
 * @property {Group[]} groups
 * @property {string} key
 * @property {any} curves What live/curves.js draws a chart from.
 * @property {{ theme: { text: string, ground: string } }} shared What the scatters have in common.
 */

/** @typedef {any} Player A `Player` of live/player.js, which has no types. */

/** @param {(Element | undefined)[]} nodes */
const words = (...nodes) =>
  nodes
    .filter((node) => node?.textContent && !node.closest("[hidden]"))
    .map((node) => node?.textContent)
    .join(" · ")
    .replaceAll(". · ", " · ");

/** @param {Player} player @returns {Snapshot} */
function snapshot(player) {
  const { panels, shared, reel, sentence, transport, colouring, key, notice, measure } = player;
  const samples = Object.assign(Object.create(shared.samples), shared.samples);
  // A slide leaves the arms out of the key, since each panel has its colour on top.
  const entries = key.querySelectorAll(":scope > span:not(.mouse, :has(i))");
  /** @param {string} part */
  const drawn = (part) =>
    panels.list.some((/** @type {any} */ { scatter }) => scatter.scene?.[part]);
  // A plane through three classes leaves the others out.
  const isShown = (/** @type {Group} */ _, /** @type {number} */ k) =>
    panels.list.some(
      (/** @type {any} */ { scatter: { scene } }) =>
        scene && (scene.inputs || !Number.isNaN(scene.centres[2 * k])),
    );
  const notes = [
    words(notice.text, colouring.text, ...entries),
    drawn("strangers") && "Rings and images: unfamiliar inputs",
    measure.chosen && `Separation: ${measure.chosen.label}`,
  ];
  return {
    sentence: words(sentence.headline),
    data: reel.run.dataCaption,
    curves: player.curves.shown,
    epoch: words(transport.epoch),
    panels: panels.list.map((/** @type {any} */ panel, /** @type {number} */ k) => ({
      name: reel.run.arms[k].name,
      colour: reel.run.arms[k].colour,
      scores: words(panel.detail, panel.scores),
      caption: words(panel.caption),
      footer: panel.footer.matches(".final") ? words(panel.footer) : "",
      scene: panel.scatter.scene && { ...panel.scatter.scene, view: panel.scatter.view },
    })),
    // A tint replaces the classes' colours, and has its legend in each panel.
    groups: drawn("tint") ? [] : samples.groups.filter(isShown),
    key: notes.filter(Boolean).join(" · "),
    shared: { ...shared, samples },
  };
}

/**
 * @param {Player} player
 * @param {number[]} positions Frames' indices, fractional between two frames.
 * @param {number} aspect The width over the height of the scatters that these will be drawn in.
 */
export function snapshots(player, positions, aspect) {
  const { transport } = player;
  const { position, playing, goal } = transport;
  /** @type {any[]} */
  const scatters = player.panels.list.map((/** @type {any} */ panel) => panel.scatter);
  const onScreen = scatters.map(({ scene, zoomed }) => ({ scene, zoomed }));
  const onSlide = scatters.map(({ scene, zoomed, aspect: shown }) => ({
    scene,
    // A zoomed view widens until it holds all that it holds on screen.
    zoomed: zoomed && { ...zoomed, half: zoomed.half * Math.max(1, shown / aspect) },
    slideAspect: aspect,
  }));
  try {
    player.stale = true;
    return positions.map((place) => {
      // Each time anew, since a frame in another projection drops the zoom.
      for (const [k, scatter] of scatters.entries()) Object.assign(scatter, onSlide[k]);
      transport.seek(place, false);
      player.tickNow();
      return snapshot(player);
    });
  } finally {
    for (const [k, scatter] of scatters.entries()) {
      Object.assign(scatter, { scene: onScreen[k].scene, slideAspect: null });
      scatter.zoomTo(onScreen[k].zoomed);
    }
    Object.assign(transport, { position, playing, goal });
    player.tickNow();
  }
}
