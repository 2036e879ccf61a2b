// The recording inside the page, as player.c and drawables.c wrote it. Frames are decoded when shown.
"use strict";

const POSE_BYTES = 20;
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

class Recording {
  constructor() {
    const [{ title, gravity, drawables }] = readJson("scene");
    this.title = title;
    this.gravity = gravity;
    this.meshes = drawables.meshes;
    this.skins = drawables.skins.map((skin) => ({ ...skin, fixed: "points" in skin }));
    this.movingCount = 0;
    this.pieces = drawables.pieces.map(([node, group, kind, shape, pose]) => (
      { node, group, kind, shape, pose, fixed: pose !== null, slot: pose ? -1 : this.movingCount++ }
    ));
    this.pointCount = this.skins.filter((skin) => !skin.fixed)
      .reduce((most, skin) => Math.max(most, skin.first + skin.count), 0);
    this.frames = readJson("frame");
    this.last = this.frames.length - 1;
    this.encoded = document.querySelectorAll("script.data");
    this.decoded = [];
  }

  data(index) {
    return (this.decoded[index] ??= this.decode(index));
  }

  decode(index) {
    const buffer = decodeBase64(this.encoded[index].text);
    const floats = new Float32Array(buffer);
    const points = (this.movingCount * POSE_BYTES) / floats.BYTES_PER_ELEMENT;
    const contacts = points + 3 * this.pointCount;
    const boxes = contacts + 6 * this.frames[index].contactsDrawn;
    return {
      floats,
      shorts: new Int16Array(buffer),
      points: floats.subarray(points, contacts),
      contacts: floats.subarray(contacts, boxes),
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

function readTurn({ shorts }, slot, turn) {
  const at = (slot * POSE_BYTES) / 2 + 6;
  return turn.set(shorts[at] / INT16_MAX, shorts[at + 1] / INT16_MAX,
                  shorts[at + 2] / INT16_MAX, shorts[at + 3] / INT16_MAX);
}

// Sets `position` and `turn` to the piece's pose at this moment.
function readPose(piece, { before, after, blend }, position, turn) {
  if (piece.fixed) {
    position.fromArray(piece.pose);
    turn.fromArray(piece.pose, 3);
    return;
  }
  const [from, to, at] = [before.floats, after.floats, (piece.slot * POSE_BYTES) / 4];
  position.set(from[at] + blend * (to[at] - from[at]),
               from[at + 1] + blend * (to[at + 1] - from[at + 1]),
               from[at + 2] + blend * (to[at + 2] - from[at + 2]));
  readTurn(after, piece.slot, spareTurn);
  readTurn(before, piece.slot, turn).slerp(spareTurn, blend).normalize();
}
