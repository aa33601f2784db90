// Shows the frames that the build took from IR_M's stream of steps. It decides nothing itself.
(() => {
  const root = document.getElementById("step-through");
  if (!root) return;
  const { classes, strategies } = JSON.parse(root.dataset.frames);

  root.innerHTML = `
    <div class="controls">
      <button class="md-button" name="back">Back</button>
      <button class="md-button" name="next">Next</button>
      <select aria-label="Strategy">
        ${Object.keys(strategies).map((name) => `<option>${name}</option>`).join("")}
      </select>
      <span class="count"></span>
    </div>
    <p class="status" aria-live="polite"></p>
    <div class="board"><div class="set"></div><div class="heap"></div></div>`;
  const find = (selector) => root.querySelector(selector);
  const frames = () => strategies[find("select").value];
  let position = 0;

  function describe({ step, atOsp }, pastOsp) {
    if (!step) return "<b>End.</b> Each class is down to one series.";
    const { kept, removed, rate, averaged } = step;
    if (kept === undefined)
      return `<b>Editing.</b> The nearest neighbour of ${removed} is of the other class, so
        ${removed} goes.`;
    const pair = `${Math.min(kept, removed)} and ${Math.max(kept, removed)}`;
    if (atOsp)
      return `<b>OSP.</b> Even the best pair, ${pair}, has CR ${rate.toFixed(3)}, which is above 1.
        Without a budget, IR_M stops here.`;
    const outcome = averaged ? `Their average becomes ${kept}` : `The scores favour ${kept}`;
    return `<b>${pastOsp ? "Past the OSP" : "Merging"}.</b> The lowest CR is ${rate.toFixed(3)},
      for ${pair}. ${outcome}, and ${removed} goes.`;
  }

  function card({ series, step, atOsp }, i) {
    const { name, color } = classes[i];
    const values = series[i] ?? frames().findLast((frame) => frame.series[i]).series[i];
    const role = atOsp ? "" : { [step?.kept]: "stays", [step?.removed]: "goes" }[i];
    const state = series[i] ? (role ?? "") : "gone";
    const points = values.map((value, t) => `${(100 * t) / (values.length - 1)},${62 - 52 * value}`);
    return `<div class="series ${state}">${i}: ${name}
      <svg viewBox="0 0 100 70"><polyline points="${points.join(" ")}" stroke="${color}"/></svg>
      <small>${state || "&nbsp;"}</small></div>`;
  }

  function heapList({ heap, step }) {
    const editing = step && step.kept === undefined;
    const rows = heap.map(
      ([key, members]) => `<div class="entry ${!editing && key > 1 ? "different" : ""}">
        <span>${members.join(" and ")}</span><span>${key.toFixed(3)}</span></div>`,
    );
    return `<b><span>Heap</span><span>${editing ? "ud" : "CR"}</span></b>
      <div>${rows.join("") || "empty"}</div>`;
  }

  function show(wanted) {
    position = Math.max(0, Math.min(wanted, frames().length - 1));
    const frame = frames()[position];
    const pastOsp = frames().slice(0, position).some((earlier) => earlier.atOsp);
    find(".status").innerHTML = describe(frame, pastOsp);
    find(".status").classList.toggle("osp", frame.atOsp);
    find(".count").textContent = `${Object.keys(frame.series).length} of ${classes.length} left`;
    find(".set").innerHTML = classes.map((_, i) => card(frame, i)).join("");
    find(".heap").innerHTML = heapList(frame);
    // Not `disabled`, which would drop the keyboard's focus.
    find("[name=back]").setAttribute("aria-disabled", position === 0);
    find("[name=next]").setAttribute("aria-disabled", !frame.step);
  }

  find("[name=back]").onclick = () => show(position - 1);
  find("[name=next]").onclick = () => show(position + 1);
  find("select").onchange = () => show(position);
  // On the document, since a click on anything but a control takes the focus away.
  document.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!move || modified || event.target.matches("input[type=text]")) return;
    event.preventDefault(); // or the menu of strategies would move too
    show(position + move);
  });
  show(0);
})();
