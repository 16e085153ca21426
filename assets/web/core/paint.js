// The layers of a scatter. Each takes the canvas context and a `picture`:
// the scene's fields, plus {samples, theme, camera, pixels, width, height}.

import { decodedCard, decodedGrid } from "./decoded.js";
import { ellipse } from "./geometry.js";
import { histograms } from "./histograms.js";
import { inputRegions, spaceTitle } from "./input_plane.js";
import { inset } from "./inset.js";
import { poked, strangers } from "./landings.js";
import { names } from "./names.js";
import { clamp, short, ticks } from "./numbers.js";
import { MARKER } from "./samples.js";
import { tintLegend } from "./tints.js";

const SELECTED_IMAGES = 24;

export function trace(context, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
}

function regions(context, { head, camera, samples, width, height }) {
  if (!head) return;
  const corners = [[0, 0], [width, 0], [width, height], [0, height]].map(([x, y]) => camera.toData(x, y));
  context.globalAlpha = 0.14;
  for (const [cell, colour] of samples.regions(head, corners)) {
    trace(context, cell.map(([x, y]) => camera.toPixel(x, y)));
    context.fillStyle = colour;
    context.fill();
  }
}

// t-SNE's and UMAP's coordinates mean nothing, so their maps get no axes.
function axes(context, { kind, camera, width, height, theme }) {
  if (kind === "map") return;
  const [[left, top], [right, bottom]] = [camera.toData(0, 0), camera.toData(width, height)];
  const gridLine = (...box) => {
    context.globalAlpha = 0.07;
    context.fillRect(...box);
    context.globalAlpha = 0.8;
  };
  context.textAlign = "center";
  for (const value of ticks(left, right, (width * theme.scale) / 55)) {
    const x = Math.round(camera.toPixel(value, 0)[0]);
    gridLine(x, 0, 1, height);
    if (x > 24 && x < width - 20) context.fillText(short(value, 6), x, height - 8);
  }
  if (kind === "strip") return;
  context.textAlign = "left";
  for (const value of ticks(bottom, top, (height * theme.scale) / 55)) {
    const y = Math.round(camera.toPixel(0, value)[1]);
    gridLine(0, y, width, 1);
    if (y > 10 && y < height - 22) context.fillText(short(value, 6), 4, y);
  }
}

function cloud(context, { covariance, pixels, camera }, i) {
  if (Number.isNaN(covariance[3 * i])) return;
  const [long, narrow, angle] = ellipse(...covariance.subarray(3 * i, 3 * i + 3));
  const [rx, ry] = [long, narrow].map((radius) => clamp(radius * camera.scale, 0.4, 2000));
  context.beginPath();
  context.ellipse(pixels[2 * i], pixels[2 * i + 1], rx, ry, -angle, 0, 2 * Math.PI);
  context.stroke();
}

function clouds(context, picture) {
  if (!picture.covariance) return;
  context.globalAlpha = 0.6;
  for (const i of picture.withEllipse ?? picture.samples.clouded) {
    context.strokeStyle = (picture.tint ?? picture.samples).colour(i);
    cloud(context, picture, i);
  }
}

function points(context, { pixels, samples: known, tint, selected }) {
  const samples = tint ?? known;
  const { a: ratio, e: left, f: top } = context.getTransform();
  const markers = samples.groups.map((group) => group.marker(ratio));
  context.resetTransform(); // Stamping at whole device pixels is several times faster.
  for (const i of samples.order) {
    if (2 * i >= pixels.length || Number.isNaN(pixels[2 * i])) continue;
    if (selected) context.globalAlpha = selected.has(i) ? 1 : 0.15;
    const [x, y] = [pixels[2 * i] - MARKER / 2, pixels[2 * i + 1] - MARKER / 2];
    context.drawImage(markers[samples.groupOf[i]], Math.round(left + x * ratio), Math.round(top + y * ratio));
  }
}

function prior(context, { showPrior, kind, camera, height }) {
  if (!showPrior) return;
  const [x, y] = camera.toPixel(0, 0);
  context.setLineDash([5, 4]);
  context.lineWidth = 1.3;
  context.globalAlpha = 0.85;
  context.beginPath();
  if (kind === "strip") context.rect(x - camera.scale, -5, 2 * camera.scale, height + 10);
  else context.arc(x, y, Math.min(camera.scale, 1e5), 0, 2 * Math.PI);
  context.stroke();
}

// Each unseen class's attribute vector, tied to the centre of that class's points.
function stars(context, { stars: places, centres, kind, camera, samples, theme }) {
  for (let k = 0; k < (places?.length ?? 0) / 2; k++) {
    const [from, [x, y]] = [centres, places].map((xy) => {
      const [across, down] = camera.toPixel(xy[2 * k], xy[2 * k + 1]);
      return [across, kind === "strip" ? camera.row(k + 0.5) : down];
    });
    context.fillStyle = context.strokeStyle = samples.groups[k].colour;
    context.setLineDash([2, 3]);
    context.lineWidth = 1.5;
    trace(context, [from, [x, y]]);
    context.stroke();
    const corner = (_, i) => [x + (i % 2 ? 3.8 : 9) * Math.sin((i * Math.PI) / 5), y - (i % 2 ? 3.8 : 9) * Math.cos((i * Math.PI) / 5)];
    trace(context, Array.from({ length: 10 }, corner));
    context.closePath();
    context.setLineDash([]);
    Object.assign(context, { strokeStyle: theme.text, lineWidth: 1.2 });
    context.fill();
    context.stroke();
  }
}

// A few of the selected points' images, where there is room for them.
function selection(context, { selected, pixels, samples }) {
  if (!samples.sheet) return;
  const placed = [];
  for (const i of selected ?? []) {
    const [x, y] = [pixels[2 * i], pixels[2 * i + 1]];
    if (Number.isNaN(x + y) || placed.some(([px, py]) => Math.abs(px - x) < 25 && Math.abs(py - y) < 25)) continue;
    context.fillStyle = samples.colour(i);
    context.fillRect(x - 12, y - 12, 24, 24);
    samples.drawImage(context, i, x - 10, y - 10, 20);
    if (placed.push([x, y]) === SELECTED_IMAGES) return;
  }
}

function hover(context, picture) {
  const { hovered: i, pixels, samples, theme, width, height } = picture;
  if (i === null || 2 * i >= pixels.length || Number.isNaN(pixels[2 * i])) return;
  const [x, y] = [clamp(pixels[2 * i], 0, width), clamp(pixels[2 * i + 1], 0, height)];
  context.lineWidth = 2;
  context.beginPath();
  context.arc(x, y, 6, 0, 2 * Math.PI);
  context.stroke();
  if (picture.covariance) cloud(context, picture, i);
  if (picture.decoded) return; // The decoder's card shows the example.
  const lines = samples.describe(i, picture.predicted);
  const above = samples.sheet ? 62 : 0;
  const wide = Math.max(68, ...lines.map((line) => context.measureText(line).width + 12));
  const tall = above + 7 + 15 * lines.length;
  const left = x + 14 + wide < width ? x + 14 : Math.max(2, x - 14 - wide);
  const top = clamp(y - tall - 8, 2, height - tall - 2);
  Object.assign(context, { fillStyle: theme.ground, strokeStyle: samples.colour(i) });
  context.fillRect(left, top, wide, tall);
  context.strokeRect(left, top, wide, tall);
  context.imageSmoothingEnabled = false;
  samples.drawImage(context, i, left + wide / 2 - 28, top + 6, 56);
  Object.assign(context, { fillStyle: theme.text, textAlign: "center" });
  lines.forEach((line, n) => context.fillText(line, left + wide / 2, top + above + 11 + 15 * n));
}

function lasso(context, { lasso: path }) {
  if (!path) return;
  trace(context, path);
  context.closePath();
  context.stroke();
  context.globalAlpha = 0.08;
  context.fill();
}

export function paint(context, picture) {
  context.textBaseline = "middle";
  for (const layer of [regions, decodedGrid, inputRegions, axes, histograms, spaceTitle, clouds, names, points, prior, stars, strangers, inset, tintLegend, poked, selection, hover, decodedCard, lasso]) {
    context.save();
    layer(context, picture);
    context.restore();
  }
}
