// What the points of a panel are called.

/** @typedef {{ latentDim: number, isPlain?: boolean }} Arm A plain one is a watched network without noise. */

/** @param {Arm} arm */
export function latentName(arm) {
  return arm.isPlain ? "features" : "μ";
}
