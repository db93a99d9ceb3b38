// What follows from the slider's stops. `assumed` holds the reader's prevalence, or null, and the four prices.

const CELLS = ["tp", "fp", "fn", "tn"];
const dot = (weights, cells) => cells.reduce((sum, cell, place) => sum + weights[place] * cell, 0);

// The cells that the same recall and specificity give at another prevalence, among as many rows.
function rescaled(cells, prevalence) {
  if (prevalence === null) return cells;
  const [tp, fp, fn, tn] = cells;
  const total = tp + fp + fn + tn;
  const [positive, negative] = [(prevalence * total) / (tp + fn), ((1 - prevalence) * total) / (fp + tn)];
  return [tp * positive, fp * negative, fn * positive, tn * negative];
}

function valueOf(metric, stop, assumed) {
  const cells = metric.withinClasses ? stop.cells : rescaled(stop.cells, assumed.prevalence);
  const [hits, misses] = metric.sides.map((weights) => dot(weights, cells));
  return hits / (hits + misses);
}

// The cost if there are prices, and else what the cut was chosen for, if anything.
function goalOf(data, assumed) {
  const at = assumed.prevalence === null ? "" : ` at ${percent(assumed.prevalence)} prevalence`;
  if (assumed.prices.some(Boolean)) {
    const read = (stop) => dot(assumed.prices, rescaled(stop.cells, assumed.prevalence));
    return { title: "Cost", where: at, lowest: true, read };
  }
  if (data.goal === null) return null;
  const { title, lowest, sides, withinClasses, raises } = data.metrics[data.goal];
  const where = withinClasses || !at ? "" : sides ? at : " in this sample";
  const read = (stop) => (sides ? valueOf(data.metrics[data.goal], stop, assumed) : (stop.goal ?? NaN));
  return { title, where, lowest, read, needsFloor: raises }; // alone, a rate is best at an end of the slider
}

// The place of the stop with the highest gain, and of several the one that flags least. Undefined if all are NaN.
function bestStop(data, gain) {
  const gains = data.stops.map(gain);
  const most = Math.max(...gains.filter((value) => !Number.isNaN(value)));
  const place = data.higher ? gains.lastIndexOf(most) : gains.indexOf(most);
  return place < 0 ? undefined : place;
}

function bestUnderFloor(data, metric, bound, assumed) {
  const raised = data.metrics.find((other) => other.key === metric.raises);
  const sign = metric.lowest ? -1 : 1;
  const meets = (stop) => sign * valueOf(metric, stop, assumed) >= sign * bound;
  return bestStop(data, (stop) => (meets(stop) ? valueOf(raised, stop, assumed) : NaN));
}

// The stop that flags the same rows as a threshold or, where the page cannot know which does, the nearest.
function stopAt(data, text) {
  const named = data.stops.findIndex((stop) => (stop.threshold ?? "nobody") === text);
  if (named >= 0) return { place: named, exact: true };
  const threshold = typedNumber(text);
  if (Number.isNaN(threshold)) return null;
  if (data.scoreType === null) {
    const own = (stop) => typedNumber(stop.threshold ?? "");
    const known = data.stops.map(own).filter((value) => !Number.isNaN(value));
    const inside = Math.min(Math.max(threshold, known[0]), known.at(-1));
    const place = bestStop(data, (stop) => (own(stop) === inside ? 0 : -Math.abs(own(stop) - inside)));
    return { place, exact: own(data.stops[place]) === threshold && Math.abs(threshold) < 2 ** 53 };
  }
  const sign = data.higher ? 1 : -1;
  const bound = sign * (data.scoreType === "float32" ? Math.fround(threshold) : threshold);
  const flagged = (stop) => stop.cells[0] + stop.cells[1];
  const within = (stop) => stop.score === null || sign * typedNumber(stop.score) >= bound;
  const place = bestStop(data, (stop) => (within(stop) ? flagged(stop) : NaN));
  return { place, exact: true, typed: String(threshold).replace("Infinity", "inf") };
}
