// What is drawn over the scene: joints, contact points, force arrows and bounding volumes.
"use strict";

// Points or lines whose number changes from frame to frame.
class Overlay {
  constructor(object, verticesOf) {
    this.object = object;
    this.verticesOf = verticesOf;
    object.frustumCulled = false;
    object.renderOrder = 1;
  }

  show({ nearest }) {
    if (!this.object.visible || this.shown === nearest) return;
    this.shown = nearest;
    this.object.geometry.dispose();
    this.object.geometry = new THREE.BufferGeometry()
      .setAttribute("position", new THREE.BufferAttribute(this.verticesOf(nearest), 3));
  }
}

function makeLines(options) {
  const material = new THREE.LineBasicMaterial({ transparent: true, fog: false, ...options });
  return new THREE.LineSegments(new THREE.BufferGeometry(), material);
}

// Three lines through each joint's four points. Shapes hide them, so a rope shows and a pin does not.
function makeJointLines() {
  return new Overlay(makeLines({ color: "#ffd166" }), ({ joints }) => {
    const vertices = new Float32Array((joints.length / JOINT_FLOATS) * 18);
    for (let joint = 0, at = 0; joint < joints.length; joint += JOINT_FLOATS) {
      for (let line = 0; line < 9; line += 3, at += 6) {
        vertices.set(joints.subarray(joint + line, joint + line + 6), at);
      }
    }
    return vertices;
  });
}

function makeContactPoints() {
  const material = new THREE.PointsMaterial({
    color: "#ff3d6e", size: 5, sizeAttenuation: false,
    depthTest: false, transparent: true, fog: false,
  });
  return new Overlay(new THREE.Points(new THREE.BufferGeometry(), material),
                     ({ contacts }) => contacts.filter((number, i) => i % 6 < 3));
}

// A shaft and four barbs, as five lines.
function writeArrow(vertices, at, tail, arrow) {
  const tip = tail.clone().add(arrow);
  const barb = new THREE.Vector3(arrow.y - arrow.z, arrow.z - arrow.x, arrow.x - arrow.y);
  const axis = arrow.clone().normalize();
  barb.setLength(0.07 * arrow.length());
  for (let line = 0; line < 5; line++) {
    const end = line ? tail.clone().addScaledVector(arrow, 0.78).add(barb) : tail;
    tip.toArray(vertices, at + 6 * line);
    end.toArray(vertices, at + 6 * line + 3);
    barb.crossVectors(axis, barb);
  }
}

// Lengths go by the cube root, so that a weight still shows beside an impact a thousand times it.
function makeArrows(recording, longest, color, contactsOf) {
  const lengthOf = (force) => longest * Math.cbrt(force / recording.strongest || 0);
  const [tail, arrow] = [new THREE.Vector3(), new THREE.Vector3()];
  const overlay = new Overlay(makeLines({ color, depthTest: false }), (frame) => {
    const contacts = contactsOf(frame);
    const vertices = new Float32Array(5 * contacts.length);
    for (let at = 0; at < contacts.length; at += 6) {
      arrow.fromArray(contacts, at + 3).setLength(lengthOf(arrow.length()));
      writeArrow(vertices, 5 * at, tail.fromArray(contacts, at), arrow);
    }
    return vertices;
  });
  return Object.assign(overlay, { lengthOf });
}

// For the 24 ends of a box's edges: where x, y and z stand among its six numbers.
const BOX_EDGES = [0, 1, 2, 3, 4, 5, 6, 7]
  .flatMap((corner) => [1, 2, 4].flatMap((axis) => (corner & axis ? [] : [corner, corner | axis])))
  .flatMap((corner) => [0, 1, 2].map((axis) => axis + 3 * ((corner >> axis) & 1)));

function makeBoundingBoxes() {
  return new Overlay(makeLines({ color: "#7dffc4", opacity: 0.6 }), ({ boxes }) => {
    const vertices = new Float32Array((boxes.length / 6) * BOX_EDGES.length);
    for (let box = 0, at = 0; box < boxes.length; box += 6) {
      for (const number of BOX_EDGES) vertices[at++] = boxes[box + number];
    }
    return vertices;
  });
}
