import { ramp } from '../../shared/colour.ts';
import { context2d, fitCanvas } from '../../shared/dom.ts';

const TICKS = [
  [-30, '−30 min'],
  [0, 'on time'],
  [60, '+1 h'],
  [360, '+6 h'],
] as const;

const LABEL_WIDTH = 48;

// Nearly logarithmic, or a few day-long delays would flatten all the rest.
const squash = (minutes: number) => Math.asinh(minutes / 20);
const [LOW, HIGH] = [squash(-90), squash(1700)];

/** Draws each delay as a bar from zero. A pixel is brighter where more of its bars reach it. */
export function drawDelays(canvas: HTMLCanvasElement, delays: Float32Array): void {
  fitCanvas(canvas);
  const { height } = canvas;
  const ratio = canvas.width / Math.max(canvas.clientWidth, 1);
  const left = Math.round(LABEL_WIDTH * ratio);
  const width = Math.max(canvas.width - left, 1);
  const yOf = (minutes: number) =>
    Math.round(((HIGH - squash(minutes)) / (HIGH - LOW)) * (height - 1));
  const zero = yOf(0);
  const colours = Array.from({ length: height }, (_, y) => ramp(1.15 * (1 - y / height)));
  const image = new ImageData(width, height);

  for (let x = 0; x < width; x++) {
    const bars = delays.subarray((x * delays.length) / width, ((x + 1) * delays.length) / width);
    const edges = new Int32Array(height + 1);
    for (const delay of bars) {
      edges[Math.min(yOf(delay), zero)]++;
      edges[Math.max(yOf(delay), zero) + 1]--;
    }
    for (let y = 0, covering = 0; y < height; y++) {
      covering += edges[y];
      if (covering === 0) continue;
      image.data.set(colours[y], 4 * (y * width + x));
      image.data[4 * (y * width + x) + 3] = 255 * (covering / bars.length) ** 0.22;
    }
  }

  const context = context2d(canvas);
  context.clearRect(0, 0, left, height);
  context.putImageData(image, left, 0);
  context.font = `${11 * ratio}px ${getComputedStyle(canvas).fontFamily}`;
  context.textAlign = 'right';
  context.textBaseline = 'middle';
  for (const [minutes, label] of TICKS) {
    context.fillStyle = '#ffffff1c';
    context.fillRect(left, yOf(minutes), width, ratio);
    context.fillStyle = '#a2a3bb';
    context.fillText(label, left - 6 * ratio, yOf(minutes));
  }
}
