// The goal against the threshold. Its frame is a picture, and the curve is drawn here, since prices can change.

function drawGoal(svg, { stops, frame, start, higher }, goal) {
  function add(tag, attributes, text = "") {
    const element = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
  }

  svg.replaceChildren();
  const values = stops.map(goal.read);
  const finite = values.filter(Number.isFinite);
  const ticks = roundTicks(Math.min(0, ...finite), Math.max(0, ...finite));
  const x = (place) => (stops[place].marks[0][0] * frame.width) / 100;
  const y = (value) => frame.bottom - ((frame.bottom - frame.top) * (value - ticks[0])) / (ticks.at(-1) - ticks[0]);
  add("text", { class: "title", x: (frame.left + frame.right) / 2, y: frame.top - 6 }, goal.title + goal.where);
  for (const tick of ticks) {
    const label = tick.toLocaleString("en", { maximumSignificantDigits: 3, notation: notationFor(ticks) });
    add("line", { x1: frame.left, x2: frame.right, y1: y(tick), y2: y(tick) });
    add("text", { x: frame.left - 4, y: y(tick) + 3 }, label);
  }
  // Between two scores, a threshold flags what the stricter of them does.
  const steps = values.map((value, place) => {
    if (!Number.isFinite(value)) return "";
    if (!Number.isFinite(values[place - 1])) return `M${x(place)} ${y(value)}`;
    return higher ? `V${y(value)}H${x(place)}` : `H${x(place)}V${y(value)}`;
  });
  add("path", { d: steps.join("") });
  if (Number.isFinite(values[start])) add("circle", { cx: x(start), cy: y(values[start]), r: 3.5 });
}

function roundTicks(low, high) {
  const least = (high - low || 1) / 5;
  const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(least))).find((size) => size >= least);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - first, 1) + 1 }, (_, place) => (first + place) * step);
}

function notationFor(ticks) {
  const size = ticks.at(-1) - ticks[0];
  return size >= 1e15 || size < 1e-4 ? "scientific" : size >= 1e6 ? "compact" : "standard";
}
