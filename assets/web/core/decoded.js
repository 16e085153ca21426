// The layers of a scatter that show the decoder probe. live/decoder.js puts `decoded` in the scene.

import { clamp } from "./numbers.js";

const [SIDE, GAP, LINE] = [64, 5, 15];

/** @param {CanvasRenderingContext2D} context @param {any} picture */
export function decodedGrid(context, picture) {
  const { decoded, width, height } = picture;
  if (!decoded?.hasGrid) return;
  context.globalAlpha = decoded.panel.channels === 3 ? 0.4 : 0.65; // Colour would bury the points.
  context.drawImage(decoded.panel.grid(picture), 0, 0, width, height);
}

/**
 * A card with the hovered example and its reconstruction, or else with the image at the pointer.
 * @param {CanvasRenderingContext2D} context @param {any} picture
 */
export function decodedCard(context, picture) {
  const { decoded, hovered, pixels, samples, theme, width, height } = picture;
  if (!decoded) return;
  const { panel, pointer } = decoded;
  const isOnPoint = hovered !== null && !Number.isNaN(pixels[2 * hovered]);
  const place = pointer ?? (isOnPoint && pixels.subarray(2 * hovered, 2 * hovered + 2));
  if (!place) return;
  const [x, y] = [clamp(place[0], 0, width), clamp(place[1], 0, height)];
  // On the plane itself the pointer's z is decoded, so that the image changes smoothly.
  const isOfPoint = isOnPoint && (!pointer || panel.latentDim > 2);
  const z = isOfPoint ? panel.muOf(hovered) : panel.latentAt(picture, x, y);
  if (pointer) {
    context.fillRect(x - 6, y - 0.75, 12, 1.5);
    context.fillRect(x - 0.75, y - 6, 1.5, 12);
  }
  if (!z) return;

  const hasExample = isOnPoint && samples.sheet;
  const [wide, tall] = [GAP + (hasExample ? 2 : 1) * (SIDE + GAP), GAP + SIDE + LINE];
  const left = clamp(x - GAP - SIDE / 2, 2, width - wide - 2);
  const top = y - tall - 18 > 0 ? y - tall - 18 : y + 18;
  context.fillStyle = theme.ground;
  context.fillRect(left, top, wide, tall);
  context.strokeRect(left, top, wide, tall);
  Object.assign(context, {
    fillStyle: theme.text,
    textAlign: "center",
    imageSmoothingEnabled: false,
  });
  const baseline = top + GAP + SIDE + LINE / 2;
  context.drawImage(panel.image(z), left + GAP, top + GAP, SIDE, SIDE);
  context.fillText("decoded", left + GAP + SIDE / 2, baseline);
  if (!hasExample) return;
  samples.drawImage(context, hovered, left + 2 * GAP + SIDE, top + GAP, SIDE);
  context.fillText("example", left + 2 * GAP + 1.5 * SIDE, baseline);
}
