// The scales of the force arrows and of the colours.
"use strict";

const FORCE_SHARES = [1, 1 / 10, 1 / 100]; // Of the strongest force, that the legend shows.

function drawLegends(recording, view, isOn) {
  const [forces, colors] = ["force-legend", "color-legend"].map((id) => byId(id));
  forces.hidden = !isOn("forces");
  forces.querySelectorAll("li").forEach((item, i) => {
    const force = recording.strongest * FORCE_SHARES[i];
    item.firstChild.style.width = `${view.pixelsOf(view.overlays.forces.lengthOf(force))}px`;
    item.lastChild.textContent = `${formatNumber(force)} N`;
  });
  colors.hidden = !paint.scale;
  if (!paint.scale) return;
  colors.querySelector("i").style.background =
    `linear-gradient(to right, ${SCALE_COLORS.map((color) => color.getStyle())})`;
  colors.querySelector("output").value = `${formatNumber(paint.scale.top)} ${paint.scale.unit}`;
}
