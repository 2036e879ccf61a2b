// The things in the scene: solids drawn in batches, deforming skins, and planes.
"use strict";

const PALETTE = ["#f2a541", "#4fb3d9", "#ec6b5e", "#6cc58f", "#b08be0", "#f0d264", "#5c8ff0"]
  .map((name) => new THREE.Color(name));
const FIXED_COLOR = new THREE.Color("#8894a6");
const CROWD = 2000; // From so many pieces on, round shapes get fewer sides.

function colorOf({ fixed, group }) {
  return fixed ? FIXED_COLOR : PALETTE[group % PALETTE.length];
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

function triangleCorners({ width, corners }) {
  if (width !== 4) return corners;
  return corners.flatMap((corner, i) => (i % 4 ? [] : [0, 1, 2, 0, 2, 3].map((k) => corners[i + k])));
}

function indexedGeometry(positions, cells) {
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(positions, 3));
  if (cells.width > 1) {
    geometry.setIndex(new THREE.Uint32BufferAttribute(triangleCorners(cells), 1));
  }
  return geometry;
}

// Each is a scaled copy of a unit form, moved `lift` along its piece's y axis.
function partsOf(piece) {
  const part = (form, scale, lift = 0) => ({ piece, form, scale: new THREE.Vector3(...scale), lift });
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
    parts.forEach((part, i) => colorOf(part.piece).toArray(colors, 3 * i));
    geometry.setAttribute("color", new THREE.InstancedBufferAttribute(colors, 3));
    geometry.computeBoundingBox();
    const material = surfaceMaterial({ vertexColors: THREE.VertexColors, ...options });
    this.parts = parts;
    this.fixed = parts[0].piece.fixed;
    this.object = new THREE.InstancedMesh(geometry, material, parts.length);
  }

  static formOf(recording, form) {
    const sides = recording.pieces.length > CROWD ? 12 : 32;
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
        geometry.computeVertexNormals();
        return { geometry, options: { flatShading: true, side: THREE.DoubleSide } };
      }
    }
  }

  show(moment) {
    const [position, turn, lift] = [new THREE.Vector3(), new THREE.Quaternion(), new THREE.Vector3()];
    const matrix = new THREE.Matrix4();
    this.parts.forEach((part, i) => {
      readPose(part.piece, moment, position, turn);
      if (part.lift) position.add(lift.set(0, part.lift, 0).applyQuaternion(turn));
      this.object.setMatrixAt(i, matrix.compose(position, turn, part.scale));
    });
    this.object.instanceMatrix.needsUpdate = true;
  }

  widen(bounds) {
    const [matrix, box] = [new THREE.Matrix4(), new THREE.Box3()];
    for (let i = 0; i < this.parts.length; i++) {
      this.object.getMatrixAt(i, matrix);
      bounds.union(box.copy(this.object.geometry.boundingBox).applyMatrix4(matrix));
    }
  }

  nodeAt(hit) {
    return this.parts[hit.instanceId].piece.node;
  }
}

// Points, lines or faces on the points of a state.
class Skin {
  constructor(skin) {
    const geometry = indexedGeometry(new Float32Array(3 * skin.count), skin.cells);
    const color = colorOf(skin);
    this.skin = skin;
    this.fixed = skin.fixed;
    if (skin.cells.width === 1) {
      const material = new THREE.PointsMaterial({ color, size: 5, sizeAttenuation: false });
      this.object = new THREE.Points(geometry, material);
    } else if (skin.cells.width === 2) {
      this.object = new THREE.LineSegments(geometry, new THREE.LineBasicMaterial({ color }));
    } else {
      const material = surfaceMaterial({ color, flatShading: true, side: THREE.DoubleSide });
      this.object = new THREE.Mesh(geometry, material);
    }
  }

  show({ before, after, blend }) {
    const { geometry } = this.object;
    const { position } = geometry.attributes;
    for (let i = 0, at = 3 * this.skin.first; i < position.array.length; i++, at++) {
      position.array[i] = before.points[at] + blend * (after.points[at] - before.points[at]);
    }
    position.needsUpdate = true;
    geometry.boundingSphere = null;
  }

  widen(bounds) {
    bounds.union(new THREE.Box3().setFromBufferAttribute(this.object.geometry.attributes.position));
  }

  nodeAt() {
    return this.skin.node;
  }
}

// A tiled disc, centred near the action. From behind it is not drawn, so walls hide nothing.
class Plane {
  constructor(piece, { center, radius }) {
    const reach = 12 * radius;
    const tile = 10 ** Math.round(Math.log10(radius / 6));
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
    readPose(this.piece, moment, position, quaternion);
    const normal = new THREE.Vector3(0, 1, 0).applyQuaternion(quaternion);
    position.add(this.center.clone().sub(position).projectOnPlane(normal));
  }

  nodeAt() {
    return this.piece.node;
  }
}

// Everything but the planes, whose size depends on these.
function makeFigures(recording) {
  const groups = new Map();
  for (const part of recording.pieces.filter((piece) => piece.kind !== "plane").flatMap(partsOf)) {
    const key = `${part.form} ${part.piece.fixed}`;
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(part);
  }
  const batches = Array.from(groups.values(), (parts) => new Batch(recording, parts));
  return [...batches, ...recording.skins.map((skin) => new Skin(skin))];
}

function makePlanes(recording, stage) {
  return recording.pieces.filter(({ kind }) => kind === "plane").map((piece) => new Plane(piece, stage));
}
