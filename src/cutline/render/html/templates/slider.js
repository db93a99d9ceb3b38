// The slider's controls. Each changes `cut` or `assumed`, and shows the result.

function connectSlider(explorer) {
  const data = JSON.parse(document.getElementById("stops").textContent);
  const one = (selector) => explorer.querySelector(selector);
  const all = (selector) => [...explorer.querySelectorAll(selector)];
  const slider = one("#threshold");
  const assumptions = all("#assumed input");
  let cut = { place: data.start }; // and `typed`, a threshold that flags the same rows as that stop
  let assumed, goal, saving;

  const thresholdOf = ({ place, typed }) => typed ?? data.stops[place].threshold;

  function show(shown) {
    const stop = data.stops[shown.place];
    const texts = textsAt(data, stop, shown.typed, assumed);
    for (const slot of all("[data-text]")) slot.textContent = texts[slot.dataset.text];
    all(".mark").forEach((mark, plot) => {
      mark.hidden = !stop.marks[plot];
      stop.marks[plot]?.forEach((share, side) => (mark.style[["left", "top", "height"][side]] = `${share}%`));
    });
    for (const button of all("[data-stop]")) button.setAttribute("aria-pressed", +button.dataset.stop === shown.place);
    slider.value = shown.place;
    slider.setAttribute("aria-valuetext", texts[0]);
    one("#typed").value = thresholdOf(shown) ?? "nobody";
    one("#thousand").textContent = inAThousand(stop, assumed);
    one("#command").textContent = commandFor(data, thresholdOf(shown), assumed);
    if (goal) {
      one("#goal b").textContent = written(goal.read(stop));
      one("#goal small").textContent = besideChosen(data, goal, stop);
    }
  }

  function keep(kept, message = "") {
    show((cut = kept));
    one("#said").textContent = message;
    one("#copy").textContent = "Copy";
    clearTimeout(saving);
    saving = setTimeout(save, 150); // browsers limit how often an address may change
  }

  // The address holds what the reader changed, so that a reload or a bookmark brings it back.
  function save() {
    const changed = assumptions.filter((field) => field.value !== field.defaultValue);
    const saved = new URLSearchParams(changed.map((field) => [field.name, field.value]));
    if (cut.typed || cut.place !== data.start) saved.set("at", thresholdOf(cut) ?? "nobody");
    history.replaceState(null, "", `#${saved}`);
  }

  function restore() {
    const saved = new URLSearchParams(location.hash.slice(1));
    for (const field of assumptions) field.value = saved.get(field.name) ?? field.defaultValue;
    cut = { place: data.start };
    const fault = assume();
    if (saved.has("at")) type(saved.get("at"));
    else show(cut);
    if (fault) one("#said").textContent = fault;
  }

  // Takes up the prevalence and the prices. One that cannot be read counts as blank, and the result says why.
  function assume() {
    const numbers = {};
    let fault = "";
    for (const field of assumptions) {
      const why = field.value.trim() && (field.name === "prevalence" ? badPrevalence : badPrice)(field.value);
      if (field.value.trim() && !why) numbers[field.name] = typedNumber(field.value);
      field.setAttribute("aria-invalid", Boolean(why));
      fault ||= why && `${why} It is left out.`;
    }
    assumed = { prevalence: numbers.prevalence ?? null, prices: CELLS.map((cell) => numbers[cell] ?? 0) };
    goal = goalOf(data, assumed);
    for (const part of all("#goal, #best, figure.goal")) part.hidden = !goal;
    one("#rescaled").hidden = assumed.prevalence === null;
    if (goal) {
      one("#best").hidden = Boolean(goal.needsFloor);
      one("#goal span").textContent = goal.title + goal.where;
      one("#best").textContent = `${goal.lowest ? "Lowest" : "Highest"} ${goal.title.replace("Cost", "cost")}`;
      drawGoal(one("figure.goal svg"), data, goal);
    }
    return fault;
  }

  function type(text) {
    const found = stopAt(data, text.trim());
    if (!found) return keep(cut, `“${text}” is not a number. Write it like 0.25, without commas.`);
    keep(found, found.exact ? "" : `The page has no counts at ${text}, so this is the nearest stop.`);
  }

  function findFloor() {
    const [metric, text] = [data.metrics[one("#floor select").value], one("#floor input").value];
    const fault = badShare(text);
    if (fault) return keep(cut, fault);
    const floor = `${metric.title} at ${metric.lowest ? "most" : "least"} ${text.trim()}`;
    const place = bestUnderFloor(data, metric, typedNumber(text), assumed);
    if (place === undefined) return keep(cut, `No stop has ${floor}.`);
    const raised = data.metrics.find((other) => other.key === metric.raises).title;
    keep({ place }, `The stop with the highest ${raised} that has ${floor}, on these rows. New data may fall short.`);
  }

  function nearestTo(event, plot) {
    const box = event.currentTarget.getBoundingClientRect();
    const [left, top] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    const distance = (mark) => Math.hypot(mark[0] - 100 * left, mark.length === 2 ? mark[1] - 100 * top : 0);
    return { place: bestStop(data, ({ marks }) => (marks[plot] ? -distance(marks[plot]) : NaN)) ?? cut.place };
  }

  function on(selector, event, act) {
    all(selector).forEach((element, place) => element.addEventListener(event, (happened) => act(happened, place)));
  }

  const stepped = (by) => Math.min(Math.max(cut.place + by, 0), data.stops.length - 1);
  on("#threshold", "input", () => keep({ place: slider.valueAsNumber }));
  on("[data-step]", "click", (event) => keep({ place: stepped(+event.currentTarget.dataset.step) }));
  on("[data-stop]", "click", (event) => keep({ place: +event.currentTarget.dataset.stop }));
  on("#typed", "change", (event) => type(event.target.value));
  on("#assumed input", "change", () => keep(cut, assume()));
  on("#floor button", "click", findFloor);
  on("#floor input", "keydown", (event) => event.key === "Enter" && findFloor());
  on("#best", "click", () => {
    const place = bestStop(data, (stop) => (goal.lowest ? -1 : 1) * goal.read(stop)) ?? cut.place;
    keep({ place }, "The best of the slider's stops on these rows, with no floor. New data may do worse.");
  });
  on("#reset", "click", () => {
    for (const field of assumptions) field.value = field.defaultValue;
    keep({ place: data.start }, assume());
  });
  // Pointing shows a cut, and a click keeps it, so that crossing a plot on the way elsewhere loses nothing.
  on(".picture", "pointermove", (event, plot) => show(nearestTo(event, plot)));
  on(".picture", "pointerup", (event, plot) => event.button === 0 && keep(nearestTo(event, plot)));
  on(".picture", "pointerleave", () => show(cut));
  on("#copy", "click", async () => {
    await navigator.clipboard.writeText(one("#command").textContent);
    one("#copy").textContent = "Copied";
  });
  addEventListener("hashchange", restore);
  one("#copy").hidden = !navigator.clipboard;
  for (const part of all(".scripted")) part.hidden = false;
  restore();
}

// A stop's own texts, but for a typed threshold and the metrics that change with the prevalence.
function textsAt(data, stop, typed, assumed) {
  const texts = [...stop.texts];
  if (typed && stop.threshold !== null) texts[0] = texts[0].replace(stop.threshold, typed);
  data.metrics.forEach((metric, place) => {
    if (assumed.prevalence === null || metric.withinClasses) return;
    if (metric.sides) texts[5 + 2 * place] = written(valueOf(metric, stop, assumed));
    texts[6 + 2 * place] = metric.sides ? `at ${percent(assumed.prevalence)}` : "in this sample";
  });
  return texts;
}

function inAThousand(stop, { prevalence }) {
  const total = dot([1, 1, 1, 1], stop.cells);
  const [tp, fp, fn] = rescaled(stop.cells, prevalence).map((cell) => (1000 * cell) / total);
  const cases = (count) => (count < 10 ? rounded(count, 2) : written(count, 0));
  const where = prevalence === null ? "of these rows" : `cases at ${percent(prevalence)} prevalence`;
  return `Per 1,000 ${where}: ${cases(tp)} found, ${cases(fn)} missed, and ${cases(fp)} flagged wrongly.`;
}

function besideChosen(data, goal, stop) {
  const [here, there] = [stop, data.stops[data.start]].map(goal.read);
  const gap = Math.abs(here - there) ? ` (${written(Math.abs(here - there))} ${there > here ? "more" : "less"})` : "";
  return data.chosen && `${data.chosen}: ${written(there)}${gap}`;
}

function commandFor(data, threshold, { prevalence }) {
  if (!data.command) {
    const at = `ev.at(${threshold?.replace(/.*inf/, 'float("$&")') ?? "None"})`;
    return prevalence === null ? at : `${at}.at_prevalence(${prevalence})`;
  }
  const nobody = data.higher ? "inf" : "-inf";
  if (threshold === null && data.stops.some((stop) => stop.threshold === nobody)) return "# Some scores are infinite";
  return `${data.command} --at ${threshold ?? nobody}${prevalence === null ? "" : ` --prevalence ${prevalence}`}`;
}

function badShare(text) {
  const share = typedNumber(text);
  if (share >= 0 && share <= 1) return "";
  const example = share > 1 && share <= 100 ? share : 90;
  return `“${text}” is not a share. Write it like ${example}% or ${rounded(example / 100, 6)}.`;
}

function badPrevalence(text) {
  return badShare(text) || ([0, 1].includes(typedNumber(text)) ? "A prevalence lies between 0% and 100%." : "");
}

function badPrice(text) {
  return Math.abs(typedNumber(text)) <= 1e50 ? "" : `“${text}” is not a price. Write it like 1500, without commas.`;
}

document.querySelectorAll(".explorer").forEach(connectSlider);
