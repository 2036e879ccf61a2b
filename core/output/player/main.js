// The player: its clock, and the controls that drive the view and the plots.
"use strict";

const byId = (id) => document.getElementById(id);
const HELP = "Drag to orbit, right-drag to pan, scroll to zoom, click to name.";
const SWITCHES = ["contacts", "forces", "bounds", "ghost"];
const TAKES_SPACE = "button, select, [type=checkbox]";
const SHORTEST_PLAY = 1.5; // In seconds. A briefer recording starts slowed down.
const SLOW_FRAME = 0.1; // In seconds.

class Player {
  constructor(recording) {
    Object.assign(this, { recording, place: 0, playing: false, slowFrames: 0, note: HELP });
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
    for (const id of SWITCHES) byId(id).onchange = () => this.redraw();
    byId("fit").onclick = () => {
      view.fit(this.place);
      this.redraw();
    };
    canvas.onpointerdown = (event) => { this.pressed = event; };
    canvas.onclick = ({ offsetX, offsetY }) => {
      if (Math.hypot(offsetX - this.pressed.offsetX, offsetY - this.pressed.offsetY) < 4) {
        this.note = view.nodeAt(offsetX, offsetY) ?? HELP;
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
      }[event.key];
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
    byId("play").textContent = this.playing ? "Pause" : "Play";
    byId("scrub").value = place;
    byId("clock").value = `step ${frame.step} \u00b7 ${recording.timeAt(place).toFixed(3)} s`;
    this.plots.forEach((plot) => plot.draw(place));
    if (view) {
      for (const [id, { object }] of Object.entries(view.overlays)) object.visible = isOn(id);
      view.setSeeThrough(isOn("ghost"));
      view.draw(place);
    }
  }
}

function start() {
  const recording = new Recording();
  document.title = byId("title").textContent = recording.title;
  if (recording.frames.length > 0) return new Player(recording);
  byId("note").textContent = "This recording holds no frames.";
  return null;
}

const player = start();
