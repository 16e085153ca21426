// Plane geometry for the scatter. Polygons are lists of [x, y].

// The part of a convex polygon where a·x + b·y + c ≥ 0.
export function clip(polygon, a, b, c) {
  return polygon.flatMap((point, i) => {
    const next = polygon[(i + 1) % polygon.length];
    const [here, there] = [point, next].map(([x, y]) => a * x + b * y + c);
    const kept = here >= 0 ? [point] : [];
    if (here >= 0 === there >= 0) return kept;
    const t = here / (here - there);
    return [...kept, [point[0] + t * (next[0] - point[0]), point[1] + t * (next[1] - point[1])]];
  });
}

// Where each class wins within `bounds`. `head` holds (wx, wy, bias) per class: cells are convex.
export function decisionCells(head, bounds) {
  const count = head.length / 3;
  return Array.from({ length: count }, (_, k) => {
    let cell = bounds;
    for (let j = 0; j < count; j++) {
      const [a, b, c] = [0, 1, 2].map((part) => head[3 * k + part] - head[3 * j + part]);
      if (j < k && !a && !b && !c) return []; // A tie goes to the first class, as in argmax.
      if (j !== k) cell = clip(cell, a, b, c);
    }
    return cell;
  });
}

// The half-axes and the angle of a covariance's one-σ ellipse.
export function ellipse(xx, xy, yy) {
  const [mean, gap] = [(xx + yy) / 2, Math.hypot((xx - yy) / 2, xy)];
  return [Math.sqrt(mean + gap), Math.sqrt(Math.max(0, mean - gap)), Math.atan2(2 * xy, xx - yy) / 2];
}

export function contains(polygon, x, y) {
  let inside = false;
  polygon.forEach(([x0, y0], i) => {
    const [x1, y1] = polygon[(i + 1) % polygon.length];
    if (y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0)) inside = !inside;
  });
  return inside;
}
