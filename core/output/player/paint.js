// The colour of each thing: by what it moves with or by its speed, and bright if it is chosen.
"use strict";

const PALETTE = ["#f2a541", "#4fb3d9", "#ec6b5e", "#6cc58f", "#b08be0", "#f0d264", "#5c8ff0"]
  .map((name) => new THREE.Color(name));
const FIXED_COLOR = new THREE.Color("#8894a6");
const CHOSEN_COLOR = new THREE.Color(1.4, 1.4, 1.4); // Past white, to stand out in shadow too.
// From rest to the top speed. They grow lighter, so that the order does not rest on hue alone.
const SPEED_COLORS =
  ["#3b4cc0", "#2a9fd6", "#5fd08a", "#ffe14d"].map((name) => new THREE.Color(name));

const paint = { bySpeed: false, topSpeed: 1, chosen: undefined, chosenPart: undefined };
const spareColor = new THREE.Color();

// Good until the next call. `point` is one of a skin's.
function colorOf(drawable, frame, point = 0) {
  // A later body may take the chosen one's group, but never while that one lives.
  const withChosen = drawable.group >= 0 && drawable.group === paint.chosenPart?.group &&
    livesIn(paint.chosenPart, frame);
  if (drawable.node === paint.chosen || withChosen) return CHOSEN_COLOR;
  if (drawable.fixed) return FIXED_COLOR;
  if (!paint.bySpeed) return PALETTE[drawable.group % PALETTE.length];
  const last = SPEED_COLORS.length - 1;
  const place = last * Math.min(1, speedOf(drawable, frame, point) / paint.topSpeed || 0);
  const below = Math.min(last - 1, Math.floor(place));
  return spareColor.copy(SPEED_COLORS[below]).lerp(SPEED_COLORS[below + 1], place - below);
}

// Colours need painting again when this changes.
function paintKey(frame) {
  return `${paint.bySpeed && frame.index} ${paint.chosen}`;
}
