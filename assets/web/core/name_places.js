// Finds room for the classes' names among a scatter's points, so that no name covers one.

/**
 * @typedef {{ left: number, top: number, width: number, height: number }} Box
 * @typedef {{ home: number[], width: number, height: number }} Name `home` is its class's centre.
 */

const CELL = 4; // Pixels.
const MARKER_RADIUS = 3;
const MOST_NAMES = 24;
const GAPS = [0, 5, 10, 16, 23, 31, 40, 50, 62, 76, 92, 110]; // From a name's edge to its home.
const CROWDED_GAP = 16; // Among many classes, a name any farther off could be anyone's.
const TURNS = [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6].map((n) => (n * Math.PI) / 6);
const LOYALTY = 3; // A name stays where it is until there is room this many gaps nearer.

/** Which parts of a scatter are taken. */
class Room {
  /** @param {Float32Array} pixels @param {number} width @param {number} height */
  constructor(pixels, width, height) {
    this.width = width;
    this.height = height;
    this.columns = Math.ceil(width / CELL);
    this.taken = new Uint8Array(this.columns * Math.ceil(height / CELL));
    const side = 2 * MARKER_RADIUS;
    for (let i = 0; i < pixels.length; i += 2) {
      const [left, top] = [pixels[i] - MARKER_RADIUS, pixels[i + 1] - MARKER_RADIUS];
      this.take({ left, top, width: side, height: side });
    }
  }

  /** @param {Box} box */
  take({ left, top, width, height }) {
    const [right, bottom] = [
      Math.min(left + width, this.width),
      Math.min(top + height, this.height),
    ];
    for (let row = Math.floor(Math.max(0, top) / CELL); row * CELL < bottom; row++) {
      for (let column = Math.floor(Math.max(0, left) / CELL); column * CELL < right; column++) {
        this.taken[row * this.columns + column] = 1;
      }
    }
  }

  /** @param {Box} box */
  isFree({ left, top, width, height }) {
    const [right, bottom] = [left + width, top + height];
    if (!(left >= 0 && top >= 0 && right <= this.width && bottom <= this.height)) return false;
    for (let row = Math.floor(top / CELL); row * CELL < bottom; row++) {
      for (let column = Math.floor(left / CELL); column * CELL < right; column++) {
        if (this.taken[row * this.columns + column]) return false;
      }
    }
    return true;
  }
}

/** @typedef {{ gap: number, angle: number }} Spot Where a name stands from its home; `gap` indexes GAPS. */

/** @param {Name} name @param {Spot} spot @returns {Box} */
function boxAt({ home, width, height }, { gap, angle }) {
  const x = home[0] + Math.cos(angle) * (GAPS[gap] + width / 2);
  const y = home[1] + Math.sin(angle) * (GAPS[gap] + height / 2);
  return { left: x - width / 2, top: y - height / 2, width, height };
}

/**
 * The nearest free spot, trying first the side that faces away from the middle of the scatter.
 * @param {Room} room
 * @param {Name} name
 * @param {number} gaps How many of GAPS to try.
 * @returns {Spot | undefined}
 */
function nearestSpot(room, name, gaps) {
  const outwards = Math.atan2(name.home[1] - room.height / 2, name.home[0] - room.width / 2);
  for (let gap = 0; gap < gaps; gap++) {
    const spots = TURNS.map((turn) => ({ gap, angle: outwards + turn }));
    const free = spots.find((spot) => room.isFree(boxAt(name, spot)));
    if (free) return free;
  }
}

/**
 * A box for each name, or null for one that finds no room.
 * @param {Name[]} names
 * @param {{ pixels: Float32Array, width: number, height: number, reserved: Box[] }} scatter
 * @param {(Spot | undefined)[]} spots Each name's spot in the picture before, which is updated.
 *   Keeping to it stops the names from darting about as the points move.
 */
export function placeNames(names, { pixels, width, height, reserved }, spots) {
  const room = new Room(pixels, width, height);
  for (const box of reserved) room.take(box);
  const gaps = names.length > MOST_NAMES ? GAPS.indexOf(CROWDED_GAP) + 1 : GAPS.length;
  let placed = 0;
  return names.map((name, n) => {
    const before = spots[n];
    if (placed === MOST_NAMES) spots[n] = undefined;
    else if (before && before.gap < gaps && room.isFree(boxAt(name, before))) {
      spots[n] = nearestSpot(room, name, before.gap - LOYALTY + 1) ?? before;
    } else spots[n] = nearestSpot(room, name, gaps);
    const spot = spots[n];
    if (!spot) return null;
    const box = boxAt(name, spot);
    room.take(box);
    placed++;
    return box;
  });
}
