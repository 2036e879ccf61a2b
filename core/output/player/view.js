// The three-dimensional view: camera, lights, batches and overlays.
"use strict";

const SKY = new THREE.Color("#1d232d");
const FIELD_OF_VIEW = 35;
const KEY_TURN = 0.13; // In radians.
const KEY_PAN = 0.04; // Of the distance to the target.
const FEW = 10; // So few bodies are followed much further.

function sizeOf(box) {
  return box.getSize(new THREE.Vector3()).length();
}

// Around all but the outermost few on each side, unless `all`.
function boundsOfMost(boxes, all) {
  const bounds = new THREE.Box3();
  const outliers = all ? 0 : Math.floor(boxes.length / 30);
  for (const axis of boxes.length ? "xyz" : "") {
    bounds.min[axis] = Float64Array.from(boxes, ({ min }) => min[axis]).sort().at(outliers);
    bounds.max[axis] = Float64Array.from(boxes, ({ max }) => max[axis]).sort().at(-1 - outliers);
  }
  return bounds;
}

class View {
  // `redraw` is called when the camera has moved.
  constructor(canvas, recording, redraw) {
    this.recording = recording;
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.renderer.setPixelRatio(devicePixelRatio);
    this.renderer.shadowMap.enabled = true;
    this.renderer.shadowMap.type = THREE.PCFSoftShadowMap;
    this.scene = new THREE.Scene();
    this.scene.background = SKY;
    this.scene.fog = new THREE.Fog(SKY);

    const up = new THREE.Vector3(...recording.gravity).negate().normalize();
    this.camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW);
    this.camera.up.copy(up.lengthSq() > 0 ? up : up.setY(1));
    this.upright = new THREE.Quaternion().setFromUnitVectors(new THREE.Vector3(0, 1, 0), up);

    this.batches = makeBatches(recording);
    this.focus = this.sphereAround(recording.sampleFrames());
    this.addBatches();
    this.addLights();
    this.addOverlays();
    this.orbit = new THREE.OrbitControls(this.camera, canvas);
    this.orbit.enableKeys = false;
    this.orbit.screenSpacePanning = true;
    this.orbit.addEventListener("change", redraw);
    this.camera.position.copy(this.direction(0.55, 0.45, 1));
    this.resize();
    this.lookAt(this.focus);
  }

  // Given with y upwards.
  direction(x, y, z) {
    return new THREE.Vector3(x, y, z).normalize().applyQuaternion(this.upright);
  }

  boxesIn(data, fixed, all) {
    return this.batches.filter((batch) => batch.fixed === fixed).flatMap((batch) => {
      batch.show({ before: data, after: data, nearest: data, blend: 0 });
      return [...batch.boxes(all)];
    });
  }

  // Around what moves in these frames. Frames in which things have flown far off are left out, and
  // so is fixed geometry that dwarfs the rest. Stray bodies count only for `all`.
  sphereAround(frames, all) {
    const counts = frames.map(({ layout }) => layout.starts.size);
    const fullest = counts.indexOf(Math.max(...counts));
    const fixed = boundsOfMost(this.boxesIn(frames[fullest], true, all), all);
    const seen = frames.map((data) => boundsOfMost(this.boxesIn(data, false, all), all));
    const moving = seen[fullest].clone();
    const leeway = this.recording.mostMoving > FEW ? 2.5 : 25;
    const limit = leeway * Math.max(sizeOf(moving), sizeOf(fixed) / 2);
    for (const bounds of seen) {
      if (sizeOf(moving.clone().union(bounds)) < limit) moving.union(bounds);
    }
    if (moving.isEmpty() || sizeOf(fixed) < 2 * sizeOf(moving)) moving.union(fixed);
    return { center: moving.getCenter(new THREE.Vector3()), radius: sizeOf(moving) / 2 || 1 };
  }

  addBatches() {
    for (const { object } of this.batches) object.castShadow = true;
    this.batches.push(...makePlanes(this.recording, this.focus));
    for (const batch of this.batches) {
      Object.assign(batch.object, { receiveShadow: true, frustumCulled: false, userData: batch });
      this.scene.add(batch.object);
    }
  }

  addLights() {
    const { center, radius } = this.focus;
    const sky = new THREE.HemisphereLight("#ffffff", "#4a5468", 0.62);
    sky.position.copy(this.camera.up);
    const sun = new THREE.DirectionalLight("#fff6e8", 0.62);
    sun.position.copy(center).addScaledVector(this.direction(-0.35, 1, 0.6), 4 * radius);
    sun.target.position.copy(center);
    sun.castShadow = true;
    sun.shadow.mapSize.set(2048, 2048);
    sun.shadow.bias = -0.0007;
    const reach = 1.5 * radius;
    Object.assign(sun.shadow.camera, {
      left: -reach, right: reach, top: reach, bottom: -reach, near: 0, far: 8 * radius,
    });
    this.scene.add(sky, sun, sun.target);
    this.sun = sun;
  }

  // For a machine that cannot keep up.
  lowerQuality() {
    this.sun.castShadow = false;
    this.renderer.setPixelRatio(Math.min(1, devicePixelRatio));
  }

  addOverlays() {
    const crowding = Math.cbrt(Math.max(1, this.recording.mostMoving / 100));
    const arrows = (color, contactsOf) =>
      makeArrows(this.recording, (0.4 * this.focus.radius) / crowding, color, contactsOf);
    this.overlays = {
      joints: makeJointLines(),
      contacts: makeContactPoints(),
      forces: arrows("#ffffff", ({ contacts }) => contacts),
      impacts: arrows("#ff7ad9", ({ impacts }) => impacts),
      bounds: makeBoundingBoxes(),
    };
    for (const { object } of Object.values(this.overlays)) this.scene.add(object);
  }

  lookAt({ center, radius }) {
    const { camera, orbit } = this;
    const halfHeight = Math.tan(THREE.Math.degToRad(FIELD_OF_VIEW / 2));
    const distance = (1.1 * radius) / (halfHeight * Math.min(1, camera.aspect));
    camera.position.sub(orbit.target).setLength(distance).add(center);
    orbit.target.copy(center);
    this.depth = Math.max(radius, this.focus.radius);
    orbit.update();
  }

  fit(place) {
    this.lookAt(this.sphereAround([this.recording.data(Math.round(place))], true));
    this.place = undefined;
  }

  // Of a length that lies across the middle of the view.
  pixelsOf(length) {
    const distance = this.camera.position.distanceTo(this.orbit.target);
    const height = 2 * distance * Math.tan(THREE.Math.degToRad(FIELD_OF_VIEW / 2));
    return (length / height) * this.renderer.domElement.clientHeight;
  }

  // One press of a key: moves the camera right and up, and its target too for a pan.
  nudge(right, up, pans) {
    const { camera, orbit } = this;
    const distance = camera.position.distanceTo(orbit.target);
    const move = new THREE.Vector3(right, up, 0).applyQuaternion(camera.quaternion)
      .multiplyScalar((pans ? KEY_PAN : KEY_TURN) * distance);
    if (pans) orbit.target.add(move);
    const offset = camera.position.clone().add(move).sub(orbit.target).setLength(distance);
    const pastPole = Math.abs(offset.dot(camera.up)) > Math.cos(KEY_TURN) * distance;
    if (pans || !up || !pastPole) camera.position.copy(offset).add(orbit.target);
    orbit.update();
  }

  zoom(factor) {
    this.camera.position.lerp(this.orbit.target, 1 - 1 / factor);
    this.orbit.update();
  }

  setSeeThrough(on) {
    for (const { object, fixed } of this.batches) {
      const opacity = on ? (fixed ? 0.2 : 0.4) : 1;
      Object.assign(object.material, { transparent: on, opacity, depthWrite: !on });
    }
  }

  resize() {
    const { clientWidth, clientHeight } = this.renderer.domElement;
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.camera.aspect = clientWidth / clientHeight || 1;
  }

  draw(place) {
    const { camera, scene, renderer } = this;
    const moment = this.recording.moment(place);
    renderer.shadowMap.autoUpdate = place !== this.place;
    if (place !== this.place) this.batches.forEach((batch) => batch.show(moment));
    this.place = place;
    const key = paintKey(moment.nearest);
    for (const batch of this.batches) {
      if (batch.painted !== key) batch.repaint(moment.nearest);
      batch.painted = key;
    }
    Object.values(this.overlays).forEach((overlay) => overlay.show(moment));
    const distance = camera.position.distanceTo(this.orbit.target);
    scene.fog.near = distance + this.depth;
    scene.fog.far = camera.far = 1.5 * distance + 7 * this.depth;
    camera.near = distance / 100;
    camera.updateProjectionMatrix();
    renderer.render(scene, camera);
  }

  // The path of the node under a pixel, if there is one.
  nodeAt(x, y) {
    const { clientWidth, clientHeight } = this.renderer.domElement;
    const caster = new THREE.Raycaster();
    caster.linePrecision = caster.params.Points.threshold = this.focus.radius / 100;
    const onScreen = { x: (2 * x) / clientWidth - 1, y: 1 - (2 * y) / clientHeight };
    caster.setFromCamera(onScreen, this.camera);
    const [hit] = caster.intersectObjects(this.batches.map(({ object }) => object));
    return hit?.object.userData.nodeAt(hit);
  }
}
