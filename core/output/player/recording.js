// The recording that player.c and drawables.c wrote into the page. Frames are decoded when shown.
"use strict";

const POSE_FLOATS = 6; // Three for the position, the room of two for four int16, and the speed.
const JOINT_FLOATS = 12; // Body1's centre, the two anchors and body2's centre.
const INT16_MAX = 32767;

function readJson(className) {
  return Array.from(document.querySelectorAll(`script.${className}`), (e) => JSON.parse(e.text));
}

function decodeBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes.buffer;
}

// It is in the frames from `from` up to, but not including, `until`.
function livesIn({ from, until }, { index }) {
  return from <= index && index < until;
}

class Recording {
  constructor() {
    const [{ title, gravity }] = readJson("scene");
    Object.assign(this, { title, gravity, drawables: [], meshes: [], layouts: [], decoded: [] });
    this.changes = readJson("changes");
    this.mostAtOnce = this.mostMoving = 0; // Of solids and rigid meshes.
    this.readChanges();
    this.frames = readJson("frame");
    readJson("peaks").forEach((peaks, i) => Object.assign(this.frames[i], peaks));
    [this.ending] = readJson("ending");
    const most = (values) => values.reduce((high, value) => Math.max(high, value), 0);
    this.strongest = most(this.frames.map(({ strongest }) => strongest));
    this.topSpeed = most(readJson("top-speed").flat());
    this.topStress = most(readJson("top-stress").flat());
    this.hasStress = this.changes.some(({ hasStress }) => hasStress);
    this.last = this.frames.length - 1;
    this.encoded = document.querySelectorAll("script.data");
  }

  readChanges() {
    let [atOnce, moving] = [0, 0];
    const count = ({ kind, fixed }, step) => {
      if (kind === "skin") return;
      atOnce += step;
      if (!fixed) moving += step;
    };
    for (const { frame, added, meshes, removed } of this.changes) {
      for (const mesh of meshes) this.meshes.push(mesh);
      for (const number of removed) {
        this.drawables[number].until = frame;
        count(this.drawables[number], -1);
      }
      for (const [node, group, kind, shape, place] of added) {
        const [fixed, from, until] = [place !== null, frame, Infinity];
        this.drawables.push({ node, group, kind, shape, place, fixed, from, until });
        count(this.drawables.at(-1), 1);
      }
      this.mostAtOnce = Math.max(this.mostAtOnce, atOnce);
      this.mostMoving = Math.max(this.mostMoving, moving);
    }
  }

  // Where each drawable that moves starts among a frame's floats, and where the last one ends.
  // Frames with no change between them share one.
  layoutAt(index) {
    const epoch = this.changes.findLastIndex(({ frame }) => frame <= index);
    if (!this.layouts[epoch]) {
      const { hasStress } = this.changes[epoch];
      const layout = (this.layouts[epoch] = { starts: new Map(), end: 0, hasStress });
      const pointFloats = hasStress ? 5 : 4; // The position, the speed and the stress.
      for (const drawable of this.drawables) {
        if (drawable.fixed || !livesIn(drawable, { index })) continue;
        layout.starts.set(drawable, layout.end);
        layout.end += drawable.kind === "skin" ? pointFloats * drawable.shape.count : POSE_FLOATS;
      }
    }
    return this.layouts[epoch];
  }

  data(index) {
    return (this.decoded[index] ??= this.decode(index));
  }

  decode(index) {
    const buffer = decodeBase64(this.encoded[index].text);
    const floats = new Float32Array(buffer);
    const layout = this.layoutAt(index);
    const joints = layout.end + 6 * this.frames[index].contactsDrawn;
    const boxes = joints + JOINT_FLOATS * this.frames[index].joints;
    return {
      index,
      impacts: this.frames[index].impacts.flat(2),
      layout,
      floats,
      shorts: new Int16Array(buffer),
      contacts: floats.subarray(layout.end, joints),
      joints: floats.subarray(joints, boxes),
      boxes: floats.subarray(boxes),
    };
  }

  // A place counts frames, and may lie between two.
  moment(place) {
    const index = Math.floor(place);
    const [before, after] = [this.data(index), this.data(Math.ceil(place))];
    return { before, after, blend: place - index, nearest: this.data(Math.round(place)) };
  }

  timeAt(place) {
    const [before, after] = [this.frames[Math.floor(place)], this.frames[Math.ceil(place)]];
    return THREE.Math.lerp(before.time, after.time, place % 1);
  }

  placeAt(time) {
    const next = this.frames.findIndex((frame) => frame.time > time);
    if (next <= 0) return next < 0 ? this.last : 0;
    const [from, to] = [this.frames[next - 1].time, this.frames[next].time];
    return next - 1 + (time - from) / (to - from);
  }

  // A few frames from all over the recording, from which to judge sizes.
  sampleFrames() {
    return [0, 0.1, 0.25, 0.5, 0.75, 1].map((part) => this.data(Math.round(part * this.last)));
  }
}

const spareTurn = new THREE.Quaternion();

// The two frames between which a drawable is blended, and where it starts in each. If only the
// nearest holds it, that one serves twice.
function endsOf(drawable, moment) {
  const before = livesIn(drawable, moment.before) ? moment.before : moment.nearest;
  const after = livesIn(drawable, moment.after) ? moment.after : moment.nearest;
  const [from, to] = [before.layout.starts.get(drawable), after.layout.starts.get(drawable)];
  return { before, after, from, to };
}

function blendFloats({ before, after, from, to }, blend, i) {
  return before.floats[from + i] + blend * (after.floats[to + i] - before.floats[from + i]);
}

function speedOf(drawable, { floats, layout }, point) {
  const within = drawable.kind === "skin" ? 3 * drawable.shape.count + point : POSE_FLOATS - 1;
  return floats[layout.starts.get(drawable) + within];
}

// NaN where there is none.
function stressOf(drawable, { floats, layout }, point) {
  if (drawable.kind !== "skin" || !layout.hasStress) return NaN;
  return floats[layout.starts.get(drawable) + 4 * drawable.shape.count + point];
}

function readTurn({ shorts }, start, turn) {
  const at = 2 * (start + 3);
  return turn.set(shorts[at] / INT16_MAX, shorts[at + 1] / INT16_MAX,
                  shorts[at + 2] / INT16_MAX, shorts[at + 3] / INT16_MAX);
}

// Sets `position` and `turn` to the piece's pose at this moment.
function readPose(piece, moment, position, turn) {
  if (piece.fixed) {
    position.fromArray(piece.place);
    turn.fromArray(piece.place, 3);
    return;
  }
  const [ends, { blend }] = [endsOf(piece, moment), moment];
  position.set(blendFloats(ends, blend, 0), blendFloats(ends, blend, 1),
               blendFloats(ends, blend, 2));
  readTurn(ends.after, ends.to, spareTurn);
  readTurn(ends.before, ends.from, turn).slerp(spareTurn, blend).normalize();
}
