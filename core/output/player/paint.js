// The colour of each thing: by what it moves with, its speed or its stress; and bright if it is chosen.
"use strict";

const PALETTE = ["#f2a541", "#4fb3d9", "#ec6b5e", "#6cc58f", "#b08be0", "#f0d264", "#5c8ff0"]
  .map((name) => new THREE.Color(name));
const FIXED_COLOR = new THREE.Color("#8894a6");
const CHOSEN_COLOR = new THREE.Color(1.4, 1.4, 1.4); // Past white, to stand out in shadow too.
// From zero to the top value. They grow lighter, so that the order does not rest on hue alone.
const SCALE_COLORS =
  ["#3b4cc0", "#2a9fd6", "#5fd08a", "#ffe14d"].map((name) => new THREE.Color(name));

// What the colours can show, by the id of its switch.
function scalesOf(recording) {
  return {
    speeds: { read: speedOf, top: recording.topSpeed, unit: "m/s" },
    stress: { read: stressOf, top: recording.topStress, unit: "Pa" },
  };
}

const paint = { scale: undefined, chosen: undefined, chosenPart: undefined };
const spareColor = new THREE.Color();

// Good until the next call. `point` is one of a skin's.
function colorOf(drawable, frame, point = 0) {
  // A later body may take the chosen one's group, but never while that one lives.
  const withChosen = drawable.group >= 0 && drawable.group === paint.chosenPart?.group &&
    livesIn(paint.chosenPart, frame);
  if (drawable.node === paint.chosen || withChosen) return CHOSEN_COLOR;
  if (drawable.fixed) return FIXED_COLOR;
  if (!paint.scale) return PALETTE[drawable.group % PALETTE.length];
  const value = paint.scale.read(drawable, frame, point);
  if (Number.isNaN(value)) return FIXED_COLOR;
  const last = SCALE_COLORS.length - 1;
  const place = last * Math.min(1, value / paint.scale.top || 0);
  const below = Math.min(last - 1, Math.floor(place));
  return spareColor.copy(SCALE_COLORS[below]).lerp(SCALE_COLORS[below + 1], place - below);
}

// Colours need painting again when this changes.
function paintKey(frame) {
  return `${paint.scale?.unit} ${paint.scale && frame.index} ${paint.chosen}`;
}
