// Zero-shot points: a group for each unseen class, over one grey group of all the seen ones.

import { percent, short } from "./numbers.js";
import { group, Samples } from "./samples.js";

const MOST_NAMED = 12; // The names of more seen classes would hide the points.

export class UnseenSamples extends Samples {
  arrange() {
    const { classes, colours, labels, unseen } = this;
    const seen = [...new Set(labels)].filter((k) => !unseen.includes(k));
    const groups = unseen.map((k, n) => group(classes[k], colours[n % colours.length], n));
    if (seen.length) groups.push(group("seen classes", this.grey));
    this.regroup(groups, labels.map((k) => (unseen.includes(k) ? unseen.indexOf(k) : unseen.length)));
    this.seenCount = seen.length;
    if (seen.length > MOST_NAMED) return;
    const members = (k) => [...labels.keys()].filter((i) => labels[i] === k);
    this.tags.push(...seen.map((k) => ({ name: classes[k], colour: this.grey, faint: true, members: members(k) })));
  }

  isScored(index) {
    return this.unseen.includes(this.labels[index]);
  }

  truth(index) {
    return `${super.truth(index)} (${this.isScored(index) && !this.trainedOn ? "unseen" : "seen"})`;
  }

  describe(index, predicted) {
    return [this.truth(index), this.verdict(index, predicted)];
  }

  // Targets of unit length keep μ small.
  get smallestView() {
    return 1.4;
  }

  get confidenceName() {
    return "cosine";
  }

  get scoreName() {
    return this.trainedOn ? super.scoreName : "unseen acc.";
  }

  get explanation() {
    if (this.trainedOn) return "The model has trained on every class. It takes new ones by their attributes.";
    const grey = this.seenCount ? ` Grey: ${this.seenCount} seen classes.` : "";
    return `In colour: ${this.unseen.length} unseen classes, known only by their attributes. Only they are scored.${grey}`;
  }

  testScores(test) {
    return `Test set, other unseen classes: ${percent(test.accuracy)}, loss ${short(test.loss)}`;
  }

  legend({ head, latentDim }) {
    if (head === "relu") return ["No decision regions with a ReLU head"];
    if (latentDim > 2) return ["No decision regions above 2-D"];
    return [`Shading: the predicted ${this.trainedOn ? "" : "unseen "}class`];
  }

  remark({ run: { head, latentDim }, maps, planes }) {
    if (maps.everywhere || planes.chosen) return "";
    if (head === "relu") return "★: the point predicted nearest to a class’s attributes.";
    return `★: where ${latentDim > 2 ? "in this plane " : ""}the head comes nearest to a class’s attributes.`;
  }
}
