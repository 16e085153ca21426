// The points of a run, as its task has them.

import { LabelledSamples } from "./multilabel.js";
import { Samples } from "./samples.js";
import { UnseenSamples } from "./zeroshot.js";

const KINDS = { multiclass: Samples, multilabel: LabelledSamples, zeroshot: UnseenSamples };

// `before` is kept if it has the same points, and with it the images and the chosen label.
export function samplesFor(run, sheet, before, onImages) {
  return before?.key === run.data.key ? before : new KINDS[run.data.task](run, sheet, onImages);
}
