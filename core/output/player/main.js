// The player: its clock, and the controls that drive the view and the plots.
"use strict";

const byId = (id) => document.getElementById(id);
const HELP = matchMedia("(pointer: coarse)").matches
  ? "Drag to orbit, two fingers to pan and zoom, tap to name."
  : "Drag or WASD to orbit, right-drag or Shift to pan, scroll or +/- to zoom, click to name.";
const TAP_PIXELS = { mouse: 4, touch: 12, pen: 8 }; // A press that moves further is a drag.
const KEY_ZOOM = 1.2;
const SWITCHES = ["contacts", "forces", "bounds", "ghost", "speeds", "stress"];
const TAKES_SPACE = "button, select, [type=checkbox]";
const SHORTEST_PLAY = 1.5; // In seconds. A briefer recording starts slowed down.
const SLOW_FRAME = 0.1; // In seconds.

class Player {
  constructor(recording) {
    Object.assign(this, { recording, place: 0, playing: false, slowFrames: 0, note: HELP });
    this.scales = scalesOf(recording);
    this.plots = makePlots(recording, (time) => this.seek(recording.placeAt(time)));
    try {
      this.view = new View(byId("view"), recording, () => this.redraw());
      this.connectView();
    } catch (error) {
      this.note = `The view needs WebGL: ${error.message}`;
    }
    this.connectTransport();
    this.followAddress();
  }

  connectView() {
    const { view } = this;
    const canvas = byId("view");
    for (const id of [...SWITCHES, "joints"]) byId(id).onchange = () => this.redraw();
    byId("joints").parentElement.hidden = !this.recording.frames.some(({ joints }) => joints);
    byId("stress").parentElement.hidden = !this.recording.hasStress;
    for (const [id, other] of [["speeds", "stress"], ["stress", "speeds"]]) {
      byId(id).oninput = () => { byId(other).checked = false; };
    }
    byId("fit").onclick = () => {
      view.fit(this.place);
      this.redraw();
    };
    // The orbit controls cancel the click that would follow a touch.
    canvas.onpointerdown = (event) => { this.pressed = event.isPrimary ? event : undefined; };
    canvas.onpointerup = ({ clientX, clientY, offsetX, offsetY, pointerType, button }) => {
      const moved = Math.hypot(clientX - this.pressed?.clientX, clientY - this.pressed?.clientY);
      if (button === 0 && moved < TAP_PIXELS[pointerType]) {
        paint.chosen = view.nodeAt(offsetX, offsetY);
        const frame = { index: Math.round(this.place) };
        paint.chosenPart = this.recording.drawables
          .find((each) => each.node === paint.chosen && livesIn(each, frame));
        this.redraw();
      }
    };
    addEventListener("resize", () => view.resize());
  }

  connectTransport() {
    const { recording } = this;
    const duration = recording.timeAt(recording.last) - recording.timeAt(0);
    const speed = byId("speed");
    while (speed.selectedIndex > 0 && duration / speed.value < SHORTEST_PLAY) speed.selectedIndex--;
    byId("scrub").max = recording.last;
    byId("scrub").oninput = ({ target }) => this.seek(Math.round(target.value));
    byId("play").onclick = () => this.play(!this.playing);
    addEventListener("resize", () => this.redraw());
    addEventListener("keydown", (event) => {
      const action = {
        " ": () => this.play(!this.playing),
        ArrowLeft: () => this.seek(Math.ceil(this.place) - 1),
        ArrowRight: () => this.seek(Math.floor(this.place) + 1),
        f: () => byId("fit").click(),
        a: () => this.view?.nudge(-1, 0, event.shiftKey),
        d: () => this.view?.nudge(1, 0, event.shiftKey),
        w: () => this.view?.nudge(0, 1, event.shiftKey),
        s: () => this.view?.nudge(0, -1, event.shiftKey),
        "+": () => this.view?.zoom(KEY_ZOOM),
        "=": () => this.view?.zoom(KEY_ZOOM),
        "-": () => this.view?.zoom(1 / KEY_ZOOM),
      }[event.key.length > 1 ? event.key : event.key.toLowerCase()];
      const forControl = event.key === " " && event.target.matches(TAKES_SPACE);
      if (action && !forControl && !event.ctrlKey && !event.metaKey && !event.altKey) {
        event.preventDefault();
        action();
      }
    });
  }

  // An address such as run.html#step=40&forces opens paused at that step, with that switch on.
  followAddress() {
    const parameters = new URLSearchParams(location.hash.slice(1));
    for (const id of SWITCHES) byId(id).checked = parameters.has(id);
    if (parameters.has("step")) {
      const index = this.recording.frames.findIndex(({ step }) => step >= parameters.get("step"));
      this.seek(index < 0 ? this.recording.last : index);
    } else {
      this.play(true);
    }
  }

  play(on) {
    this.playing = on && this.recording.last > 0;
    this.lastTick = undefined;
    if (!on) this.place = Math.round(this.place);
    else if (this.place === this.recording.last) this.place = 0;
    this.redraw();
  }

  seek(place) {
    this.place = THREE.Math.clamp(place, 0, this.recording.last);
    this.play(false);
  }

  advance(now) {
    const { recording } = this;
    const elapsed = Math.min(0.25, (now - (this.lastTick ?? now)) / 1000);
    this.lastTick = now;
    this.slowFrames = elapsed > SLOW_FRAME ? this.slowFrames + 1 : 0;
    if (this.slowFrames === 3) this.view?.lowerQuality();
    this.place = recording.placeAt(recording.timeAt(this.place) + elapsed * byId("speed").value);
    this.playing = this.place < recording.last;
  }

  redraw() {
    this.pending ??= requestAnimationFrame((now) => {
      this.pending = undefined;
      if (this.playing) this.advance(now);
      this.draw();
      if (this.playing) this.redraw();
    });
  }

  draw() {
    const { recording, view, place } = this;
    const frame = recording.frames[Math.round(place)];
    const isOn = (id) => byId(id).checked;
    const thinned = frame.contactsDrawn < frame.contacts && (isOn("contacts") || isOn("forces"));
    byId("note").textContent = this.note +
      (thinned ? ` (${frame.contactsDrawn} of ${frame.contacts} contacts are drawn)` : "");
    byId("name").textContent = paint.chosen ?? "";
    byId("play").textContent = this.playing ? "Pause" : "Play";
    byId("scrub").value = place;
    // Enough digits to tell one step from the next.
    const digits = THREE.Math.clamp(Math.ceil(0.999 - Math.log10(recording.ending.dt)), 3, 20);
    byId("clock").value = `step ${frame.step} \u00b7 ${recording.timeAt(place).toFixed(digits)} s`;
    this.plots.forEach((plot) => plot.draw(place));
    if (view) {
      for (const [id, { object }] of Object.entries(view.overlays)) {
        object.visible = isOn(id === "impacts" ? "forces" : id);
      }
      paint.scale = this.scales[Object.keys(this.scales).find(isOn)];
      drawLegends(recording, view, isOn);
      view.setSeeThrough(isOn("ghost"));
      view.draw(place);
    }
  }
}

function start() {
  const recording = new Recording();
  document.title = byId("title").textContent = recording.title;
  const { cause, step } = recording.ending;
  if (cause) {
    byId("alert").textContent =
      `The run ${cause === "interrupted" ? "was interrupted" : cause} at step ${step}.`;
  }
  if (recording.frames.length > 0) return new Player(recording);
  byId("note").textContent = "This recording holds no frames.";
  return null;
}

const player = start();
window.started = true;
