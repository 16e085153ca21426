// Finds room for the classes' names among a scatter's points, so that no name covers one.

/**
 * @typedef {{ left: number, top: number, width: number, height: number }} Box
 * @typedef {{ key: string, home: number[], width: number, height: number }} Name
 *   `home` is the centre of its class.
 * @typedef {number[]} Offset From a name's home to the middle of its box.
 */

const CELL = 4; // Pixels.
const MARKER_RADIUS = 3;
const MOST_NAMES = 24;
const GAPS = [0, 5, 10, 16, 23, 31, 40, 50, 62, 76, 92, 110]; // From a name's edge to its home.
const CROWDED_GAP = 16; // Among many classes, a name any farther off could be anyone's.
const TURNS = [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6].map((n) => (n * Math.PI) / 6);
const NUDGES = [0, 2, 4, 7, 10, 14, 20]; // How far a name that is in the way may slide.
const WORTH_A_JUMP = 45; // A name stays where it is until there is room this much nearer its home.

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

/** @param {Name} name @param {Offset} offset @returns {Box} */
function boxAt({ home, width, height }, [dx, dy]) {
  return { left: home[0] + dx - width / 2, top: home[1] + dy - height / 2, width, height };
}

/** The distance from a name's home to its box. @param {Name} name @param {Offset} offset */
function gapAt({ width, height }, [dx, dy]) {
  return Math.hypot(Math.max(0, Math.abs(dx) - width / 2), Math.max(0, Math.abs(dy) - height / 2));
}

/**
 * The first free offset on the nearest ring. The side that faces away from the middle comes first.
 * @param {Room} room
 * @param {Name} name
 * @param {number[]} radii
 * @param {(radius: number, cos: number, sin: number) => Offset} offsetAt
 */
function search(room, name, radii, offsetAt) {
  const outwards = Math.atan2(name.home[1] - room.height / 2, name.home[0] - room.width / 2);
  for (const radius of radii) {
    for (const turn of TURNS) {
      const offset = offsetAt(radius, Math.cos(outwards + turn), Math.sin(outwards + turn));
      if (room.isFree(boxAt(name, offset))) return offset;
    }
  }
}

/**
 * @param {Room} room
 * @param {Name} name
 * @param {number} farthest The largest gap allowed.
 * @param {Offset} [before] In the picture before. Keeping near it stops a name from darting about.
 */
function findOffset(room, name, farthest, before) {
  const nudged =
    before &&
    search(room, name, NUDGES, (by, cos, sin) => [before[0] + by * cos, before[1] + by * sin]);
  const staying = nudged && gapAt(name, nudged) <= farthest ? nudged : undefined;
  const limit = staying ? gapAt(name, staying) - WORTH_A_JUMP : farthest;
  const gaps = GAPS.filter((gap) => gap <= limit);
  const nearer = search(room, name, gaps, (gap, cos, sin) => [
    cos * (gap + name.width / 2),
    sin * (gap + name.height / 2),
  ]);
  return nearer ?? staying;
}

/**
 * A box for each name, or null for one that finds no room.
 * @param {Name[]} names
 * @param {{ pixels: Float32Array, width: number, height: number, reserved: Box[] }} scatter
 * @param {Map<string, Offset>} offsets Each name's in the picture before. They are updated.
 */
export function placeNames(names, { pixels, width, height, reserved }, offsets) {
  const room = new Room(pixels, width, height);
  for (const box of reserved) room.take(box);
  const farthest = names.length > MOST_NAMES ? CROWDED_GAP : Math.max(...GAPS);
  let placed = 0;
  return names.map((name) => {
    const offset = placed < MOST_NAMES && findOffset(room, name, farthest, offsets.get(name.key));
    if (!offset) return null;
    offsets.set(name.key, offset);
    const box = boxAt(name, offset);
    room.take(box);
    placed++;
    return box;
  });
}
