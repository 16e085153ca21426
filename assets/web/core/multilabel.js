// Multi-label points, drawn in two groups: those with the chosen label, and the rest.

import { clip } from "./geometry.js";
import { bytes } from "./network.js";
import { percent, short } from "./numbers.js";
import { CLOUDS, group, Samples } from "./samples.js";

const LONGEST_LIST = 34; // Characters. An untrained network predicts half of all labels.

export const f1 = ([hits, misses, alarms]) => (2 * hits.length) / Math.max(1, 2 * hits.length + misses.length + alarms.length);

export class LabelledSamples extends Samples {
  arrange() {
    this.stride = Math.ceil(this.classes.length / 8);
    this.flags = this.read(this.labels);
    this.all = Array.from({ length: this.flags.length / this.stride }, (_, i) => i);
    this.counts = this.classes.map((_, k) => this.all.filter((i) => this.has(this.flags, i, k)).length);
    this.choose("");
  }

  // A name that is no label's stands for the commonest.
  choose(name) {
    const named = this.classes.indexOf(name);
    const chosen = (this.chosen = named < 0 ? this.counts.indexOf(Math.max(...this.counts)) : named);
    const groups = [group(this.classes[chosen], this.colours[6], 1), group(`no ${this.classes[chosen]}`, this.grey)];
    this.regroup(groups, this.all.map((i) => (this.has(this.flags, i, chosen) ? 0 : 1)));
    this.clouded = this.tags.flatMap(({ members }) => members.slice(0, CLOUDS / 2));
    this.clouded.push(...this.order.filter((i) => !this.clouded.includes(i)).slice(0, CLOUDS - this.clouded.length));
  }

  read(sent) {
    return bytes(sent);
  }

  has(flags, index, label) {
    return (flags[index * this.stride + (label >> 3)] >> (label & 7)) & 1;
  }

  // The points that are hits, misses and false alarms.
  outcomes(predicted, label) {
    const lists = [[], [], []];
    for (const i of this.all) {
      const [there, said] = [this.has(this.flags, i, label), this.has(predicted, i, label)];
      if (there || said) lists[there ? 1 - said : 2].push(i);
    }
    return lists;
  }

  regions(head, bounds) {
    return [[clip(bounds, ...head.subarray(3 * this.chosen, 3 * this.chosen + 3)), this.groups[0].colour]];
  }

  list(flags, index) {
    const held = [this.chosen, ...[...this.classes.keys()].filter((k) => k !== this.chosen)].filter((k) => this.has(flags, index, k));
    const names = held.map((k) => this.classes[k]);
    let count = 1;
    while (count < names.length && names.slice(0, count + 1).join(", ").length <= LONGEST_LIST) count++;
    return (names.slice(0, count).join(", ") || "none") + (names.length > count ? ` and ${names.length - count} more` : "");
  }

  isRight(index, predicted) {
    const start = index * this.stride;
    return this.flags.subarray(start, start + this.stride).every((byte, n) => byte === predicted[start + n]);
  }

  truth(index) {
    return this.list(this.flags, index);
  }

  describe(index, predicted) {
    return [`True: ${this.truth(index)}`, `Predicted: ${this.list(predicted, index)}`];
  }

  get explanation() {
    return `Orange triangles: the ${this.counts[this.chosen]} of ${this.all.length} points that have this label.`;
  }

  get scoreName() {
    return "micro-F1";
  }

  testScores(test) {
    return `Test set: micro-F1 ${percent(test.micro_f1)}, macro ${percent(test.macro_f1)}, loss ${short(test.loss)}`;
  }

  remark(reel, index) {
    const scores = reel.run.arms.flatMap(({ name }, k) => {
      const predicted = reel.arm(k, index)?.predicted;
      return predicted ? [`${name} ${percent(f1(this.outcomes(predicted, this.chosen)))}`] : [];
    });
    return scores.length ? `Its F1: ${scores.join(", ")}.` : "";
  }

  legend(run) {
    return [run.latentDim > 2 ? "No decision regions above 2-D" : "Shading: the label is predicted"];
  }
}
