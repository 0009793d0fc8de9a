// Hover labels, zoom and drag for the map. Without this script it still shows and links.

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function addLabels(map) {
  const tip = element("div", { className: "tip", hidden: true });
  document.body.append(tip);
  for (const title of map.querySelectorAll("title")) {
    title.closest("a").ariaLabel = title.textContent;
    title.remove(); // or the browser would show its own, later, on top
  }
  map.addEventListener("pointermove", (event) => {
    const area = event.target.closest("a");
    tip.hidden = !area;
    tip.textContent = area?.ariaLabel;
    Object.assign(tip.style, { left: `${event.clientX}px`, top: `${event.clientY}px` });
  });
  map.addEventListener("pointerleave", () => (tip.hidden = true));
}

function addZoom(frame, map) {
  const view = map.viewBox.baseVal;
  const buttons = element("div", { className: "zoom" });
  for (const [textContent, ariaLabel, factor] of [["+", "Zoom in", 0.6], ["−", "Zoom out", 1 / 0.6]]) {
    const onclick = () => {
      view.x += (view.width * (1 - factor)) / 2;
      view.y += (view.height * (1 - factor)) / 2;
      view.width *= factor;
      view.height *= factor;
      frame.classList.add("moved");
    };
    buttons.append(element("button", { textContent, ariaLabel, onclick }));
  }
  frame.append(buttons);
}

function addDrag(map) {
  const view = map.viewBox.baseVal;
  let dragged = 0;
  map.addEventListener("dragstart", (event) => event.preventDefault());
  map.addEventListener("pointerdown", () => (dragged = 0));
  map.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) return;
    const pixelsPerUnit = map.getScreenCTM().a;
    view.x -= event.movementX / pixelsPerUnit;
    view.y -= event.movementY / pixelsPerUnit;
    dragged += Math.hypot(event.movementX, event.movementY);
  });
  map.addEventListener("click", (event) => dragged > 5 && event.preventDefault());
}

for (const frame of document.querySelectorAll(".zoomable")) {
  const map = frame.querySelector("svg");
  addLabels(map);
  addZoom(frame, map);
  addDrag(map);
}
