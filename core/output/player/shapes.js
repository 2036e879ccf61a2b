// The things in the scene: solids drawn in batches, deforming skins, and planes.
"use strict";

const FACETED = { flatShading: true, side: THREE.DoubleSide };
const WORTH_A_BATCH = 200; // Vertices. Fewer are moved faster than a draw call is made.
const MOST_BOXES = 997; // That a batch gives for the first view. A prime, to fit no lattice.

// In a crowd each round shape is small, and gets fewer sides.
function sidesFor(pieces) {
  return 2 * Math.round(THREE.Math.clamp(80 / Math.cbrt(pieces), 4, 16));
}

// Two tones, so that a ball is seen to roll.
function makeQuarters() {
  const [light, dark] = [[255, 255, 255, 255], [205, 205, 205, 255]];
  const texels = [light, dark, light, dark, dark, light, dark, light].flat();
  const texture = new THREE.DataTexture(new Uint8Array(texels), 4, 2);
  texture.needsUpdate = true;
  return texture;
}

function surfaceMaterial(options) {
  return new THREE.MeshPhongMaterial({ specular: 0x181818, shininess: 40, ...options });
}

function indexedGeometry(positions, cells) {
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(positions, 3));
  if (cells.width > 1) {
    geometry.setIndex(new THREE.Uint32BufferAttribute(cells.corners, 1));
  }
  return geometry;
}

// Each is a scaled copy of a unit form, moved `lift` along its piece's y axis.
function partsOf(piece) {
  const part = (form, scale, lift = 0) =>
    ({ piece, form, scale: new THREE.Vector3(...scale), lift });
  if (piece.kind === "mesh") return [part(piece.shape, [1, 1, 1])];
  const [radius, half] = piece.shape;
  const ball = (lift) => part("ball", [radius, radius, radius], lift);
  const rod = () => part("rod", [radius, half, radius]);
  switch (piece.kind) {
    case "sphere": return [ball(0)];
    case "ellipsoid": return [part("ball", piece.shape)];
    case "cylinder": return [rod()];
    case "capsule": return [rod(), ball(half), ball(-half)];
    default: return [part("box", piece.shape)];
  }
}

// Many parts of one form, in one draw call.
class Batch {
  constructor(recording, parts) {
    const { geometry, options } = Batch.formOf(recording, parts[0].form);
    const colors = new Float32Array(3 * parts.length);
    geometry.setAttribute("color", new THREE.InstancedBufferAttribute(colors, 3));
    geometry.computeBoundingBox();
    const material = surfaceMaterial({ vertexColors: THREE.VertexColors, ...options });
    this.allParts = parts;
    this.fixed = parts[0].piece.fixed;
    this.object = new THREE.InstancedMesh(geometry, material, parts.length);
  }

  static formOf(recording, form) {
    const sides = sidesFor(recording.mostAtOnce);
    switch (form) {
      case "box":
        return { geometry: new THREE.BoxBufferGeometry(2, 2, 2) };
      case "rod":
        return { geometry: new THREE.CylinderBufferGeometry(1, 1, 2, sides) };
      case "ball":
        return { geometry: new THREE.SphereBufferGeometry(1, sides, sides / 2),
                 options: { map: makeQuarters() } };
      default: {
        const { vertices, cells } = recording.meshes[form];
        const geometry = indexedGeometry(new Float32Array(vertices), cells);
        return { geometry, options: FACETED };
      }
    }
  }

  // Draws only the parts that this frame holds.
  select(frame) {
    Object.assign(this, { layout: frame.layout, painted: undefined });
    this.parts = this.allParts.filter(({ piece }) => livesIn(piece, frame));
    this.object.count = this.parts.length;
    this.object.visible = this.parts.length > 0;
  }

  repaint(frame) {
    const { color } = this.object.geometry.attributes;
    this.parts.forEach(({ piece }, i) => colorOf(piece, frame).toArray(color.array, 3 * i));
    color.needsUpdate = true;
  }

  show(moment) {
    if (this.layout !== moment.nearest.layout) this.select(moment.nearest);
    const [position, turn] = [new THREE.Vector3(), new THREE.Quaternion()];
    const [lift, matrix] = [new THREE.Vector3(), new THREE.Matrix4()];
    this.parts.forEach((part, i) => {
      readPose(part.piece, moment, position, turn);
      if (part.lift) position.add(lift.set(0, part.lift, 0).applyQuaternion(turn));
      this.object.setMatrixAt(i, matrix.compose(position, turn, part.scale));
    });
    this.object.instanceMatrix.needsUpdate = true;
  }

  *boxes(all) {
    const stride = all ? 1 : Math.ceil(this.parts.length / MOST_BOXES);
    const matrix = new THREE.Matrix4();
    for (let i = 0; i < this.parts.length; i += stride) {
      this.object.getMatrixAt(i, matrix);
      yield this.object.geometry.boundingBox.clone().applyMatrix4(matrix);
    }
  }

  nodeAt(hit) {
    return this.parts[hit.instanceId].piece.node;
  }
}

// Many small meshes with cells of one kind, in one draw call. Each member is a drawable with its
// `cells`, a `count` of vertices, and a method `write` that gives those for a moment.
class MergedMesh {
  constructor(members) {
    this.allMembers = members;
    this.width = members[0].cells.width;
    this.fixed = members[0].fixed;
    this.object = MergedMesh.objectFor(new THREE.BufferGeometry(), this.width);
  }

  // Merges the members that this frame holds.
  select(frame) {
    const members = this.allMembers.filter((member) => livesIn(member, frame));
    Object.assign(this, { members, layout: frame.layout, painted: undefined });
    let total = 0;
    this.starts = members.map(({ count }) => (total += count) - count);
    const corners = members
      .flatMap(({ cells }, i) => cells.corners.map((at) => at + this.starts[i]));
    const geometry = indexedGeometry(new Float32Array(3 * total), { width: this.width, corners });
    geometry.setAttribute("color", new THREE.BufferAttribute(new Float32Array(3 * total), 3));
    this.object.geometry.dispose();
    Object.assign(this.object, { geometry, visible: members.length > 0 });
  }

  repaint(frame) {
    const { color } = this.object.geometry.attributes;
    this.members.forEach(({ drawable, count }, i) => {
      for (let k = 0; k < count; k++) {
        colorOf(drawable, frame, k).toArray(color.array, 3 * (this.starts[i] + k));
      }
    });
    color.needsUpdate = true;
  }

  static objectFor(geometry, width) {
    const tinted = { vertexColors: THREE.VertexColors };
    if (width === 1) {
      const dots = new THREE.PointsMaterial({ size: 5, sizeAttenuation: false, ...tinted });
      return new THREE.Points(geometry, dots);
    }
    if (width === 2) return new THREE.LineSegments(geometry, new THREE.LineBasicMaterial(tinted));
    return new THREE.Mesh(geometry, surfaceMaterial({ ...FACETED, ...tinted }));
  }

  show(moment) {
    if (this.layout !== moment.nearest.layout) this.select(moment.nearest);
    const { geometry } = this.object;
    const { position } = geometry.attributes;
    this.members.forEach((member, i) => member.write(moment, position.array, 3 * this.starts[i]));
    position.needsUpdate = true;
    geometry.boundingSphere = null;
  }

  *boxes() {
    const { array } = this.object.geometry.attributes.position;
    for (const [i, start] of this.starts.entries()) {
      const end = start + this.members[i].count;
      yield new THREE.Box3().setFromArray(array.subarray(3 * start, 3 * end));
    }
  }

  nodeAt({ face, index }) {
    const vertex = face?.a ?? this.object.geometry.index?.getX(index) ?? index;
    return this.members[this.starts.findLastIndex((start) => start <= vertex)].node;
  }
}

// A member of a MergedMesh, on the points of a state.
function skinMember(skin) {
  const still = skin.place?.flat();
  const write = (moment, vertices, at) => {
    if (still) return vertices.set(still, at);
    const ends = endsOf(skin, moment);
    for (let i = 0; i < 3 * skin.shape.count; i++) {
      vertices[at + i] = blendFloats(ends, moment.blend, i);
    }
  };
  return { ...skin, ...skin.shape, drawable: skin, write };
}

// A member of a MergedMesh, on a pose.
function rigidMember(piece, mesh) {
  const [position, turn] = [new THREE.Vector3(), new THREE.Quaternion()];
  const vertex = new THREE.Vector3();
  const write = (moment, vertices, at) => {
    readPose(piece, moment, position, turn);
    for (let i = 0; i < mesh.vertices.length; i += 3) {
      vertex.fromArray(mesh.vertices, i).applyQuaternion(turn).add(position);
      vertex.toArray(vertices, at + i);
    }
  };
  return { ...piece, drawable: piece, cells: mesh.cells, count: mesh.vertices.length / 3, write };
}

// A tiled disc, centred near the action. From behind it is not drawn, so walls hide nothing.
class Plane {
  constructor(piece, { center, radius }) {
    const reach = 12 * radius;
    const tile = 10 ** Math.round(Math.log10(radius / 3));
    const geometry = new THREE.CircleBufferGeometry(reach, 48).rotateX(-Math.PI / 2);
    const material = new THREE.MeshLambertMaterial({ map: Plane.tiles(reach / tile) });
    Object.assign(this, { piece, center, fixed: piece.fixed });
    this.object = new THREE.Mesh(geometry, material);
  }

  static tiles(repeats) {
    const canvas = Object.assign(document.createElement("canvas"), { width: 128, height: 128 });
    const pen = canvas.getContext("2d");
    pen.fillStyle = "#39424f";
    pen.fillRect(0, 0, 128, 128);
    pen.fillStyle = "#404a59";
    pen.fillRect(0, 0, 64, 64);
    pen.fillRect(64, 64, 64, 64);
    const texture = new THREE.CanvasTexture(canvas);
    texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
    texture.repeat.set(repeats, repeats);
    texture.anisotropy = 4;
    return texture;
  }

  show(moment) {
    const { position, quaternion } = this.object;
    this.object.visible = livesIn(this.piece, moment.nearest);
    if (!this.object.visible) return;
    readPose(this.piece, moment, position, quaternion);
    const normal = new THREE.Vector3(0, 1, 0).applyQuaternion(quaternion);
    position.add(this.center.clone().sub(position).projectOnPlane(normal));
  }

  repaint() {
    this.object.material.emissive.set(this.piece.node === paint.chosen ? "#303030" : "#000000");
  }

  *boxes() {}

  nodeAt() {
    return this.piece.node;
  }
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

// Everything but the planes, whose size depends on these.
function makeBatches(recording) {
  const parts = recording.drawables.filter(({ kind }) => kind !== "plane" && kind !== "skin")
    .flatMap(partsOf);
  const batches = [];
  const members = recording.drawables.filter(({ kind }) => kind === "skin").map(skinMember);
  for (const alike of groupBy(parts, ({ form, piece }) => `${form} ${piece.fixed}`)) {
    const mesh = recording.meshes[alike[0].form];
    if (mesh && (mesh.cells.width < 3 || alike.length * mesh.vertices.length < 3 * WORTH_A_BATCH)) {
      alike.forEach(({ piece }) => members.push(rigidMember(piece, mesh)));
    } else {
      batches.push(new Batch(recording, alike));
    }
  }
  const merged = groupBy(members, ({ cells, fixed }) => `${cells.width} ${fixed}`);
  return [...batches, ...merged.map((alike) => new MergedMesh(alike))];
}

function makePlanes(recording, focus) {
  return recording.drawables.filter(({ kind }) => kind === "plane")
    .map((piece) => new Plane(piece, focus));
}
