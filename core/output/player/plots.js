// The plots of energy, contacts, forces and phase times against simulated time.
"use strict";

const PLOT_COLORS = ["#f2a541", "#4fb3d9", "#e6eaf0", "#b08be0", "#6cc58f"];
const realNumber = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const wholeNumber = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

// A count keeps all its digits.
function formatNumber(value) {
  const size = Math.abs(value);
  if (value !== 0 && (size < 1e-3 || size >= 1e10)) return value.toExponential(2);
  return (size >= 1000 ? wholeNumber : realNumber).format(value);
}

function appendTo(parent, tag, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

class Plot {
  // `series` maps a name to a value for each frame. `seek` is given a time.
  constructor(figure, recording, series, seek) {
    this.recording = recording;
    this.start = recording.frames[0].time;
    this.span = recording.frames[recording.last].time - this.start || 1;
    this.canvas = appendTo(figure, "canvas");
    const legend = appendTo(figure, "ul");
    this.lines = Object.entries(series).map(([name, values], i) => {
      const item = appendTo(legend, "li", name);
      item.style.setProperty("--key", PLOT_COLORS[i]);
      return { values, color: PLOT_COLORS[i], readout: appendTo(item, "output") };
    });
    const all = Object.values(series).flat();
    this.low = all.reduce((low, value) => Math.min(low, value), 0);
    this.high = all.reduce((high, value) => Math.max(high, value), 0) || (this.low ? 0 : 1);
    this.canvas.onpointerdown = this.canvas.onpointermove = ({ buttons, offsetX }) => {
      if (buttons) seek(this.start + (this.span * offsetX) / this.canvas.clientWidth);
    };
  }

  draw(place) {
    const { canvas, recording } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const x = (time) => ((width - 1) * (time - this.start)) / this.span;
    const y = (value) => 14 + ((height - 16) * (this.high - value)) / (this.high - this.low);
    pen.font = "10px system-ui, sans-serif";
    for (const level of new Set([this.high, this.low])) {
      pen.fillStyle = "#2a313c";
      pen.fillRect(0, Math.round(y(level)), width, 1);
      pen.fillStyle = "#97a3b4";
      pen.fillText(formatNumber(level), 3, y(level) - 4);
    }
    pen.fillRect(x(recording.timeAt(place)), 0, 1, height);
    pen.lineWidth = 1.5;
    pen.lineJoin = "round";
    for (const { values, color, readout } of this.lines) {
      pen.beginPath();
      values.forEach((value, i) => pen.lineTo(x(recording.frames[i].time), y(value)));
      pen.strokeStyle = color;
      pen.stroke();
      readout.value = formatNumber(values[Math.round(place)]);
    }
  }
}

// A frame holds the seconds since the run began, so each is set against the one before.
function millisecondsPerStep(frames, phase) {
  return frames.map((frame, i) => {
    const before = frames[i - 1];
    const steps = frame.stepsTimed - (before?.stepsTimed ?? 0);
    return steps ? (1000 * (frame.seconds[phase] - (before?.seconds[phase] ?? 0))) / steps : 0;
  });
}

function makePlots(recording, seek) {
  const { frames } = recording;
  const plot = (id, series) => new Plot(document.getElementById(id), recording, series, seek);
  const lowest = frames.reduce((low, frame) => Math.min(low, frame.gravitational), Infinity);
  const kinetic = frames.map((frame) => frame.kinetic ?? 0);
  const gravity = frames.map((frame) => frame.gravitational - lowest);
  const phases = Object.keys(frames[0].seconds)
    .map((name) => [name, millisecondsPerStep(frames, name)]);
  return [
    plot("energy-plot", { kinetic, gravity, total: kinetic.map((value, i) => value + gravity[i]) }),
    plot("contact-plot", { contacts: frames.map((frame) => frame.contacts) }),
    plot("force-plot", { force: frames.map((frame) => frame.strongest ?? 0) }),
    plot("phase-plot", Object.fromEntries(phases)),
  ];
}
