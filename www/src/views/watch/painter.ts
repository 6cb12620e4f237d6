import { css, mix, ramp } from '../../shared/colour.ts';
import { context2d, fitCanvas } from '../../shared/dom.ts';
import type { Stage } from './stages.ts';

const RULED_OUT_OPACITY = 0.3;

/** The hue is the key. Among equal keys, the shade is the place in the input. */
function colourKeys(keys: Float32Array): string[] {
  const ties = new Map<number, number[]>();
  for (const [index, key] of keys.entries()) ties.set(key, [...(ties.get(key) ?? []), index]);
  return Array.from(keys, (key, index) => {
    const equal = ties.get(key) ?? [];
    const hue = ramp(key);
    if (equal.length === 1) return css(hue);
    const shades = [mix(hue, [12, 13, 40], 0.5), hue, mix(hue, [255, 255, 255], 0.45)];
    return css(ramp(equal.indexOf(index) / (equal.length - 1), shades));
  });
}

function positionsOf({ indices }: Stage): Uint32Array {
  const positions = new Uint32Array(indices.length);
  for (const [position, index] of indices.entries()) positions[index] = position;
  return positions;
}

const opacityAt = ({ live }: Stage, position: number) =>
  position >= live[0] && position < live[1] ? 1 : RULED_OUT_OPACITY;

export class Painter {
  private readonly colours: string[];
  private readonly keys: Float32Array;
  readonly stages: Stage[];

  constructor(keys: Float32Array, stages: Stage[]) {
    this.colours = colourKeys(keys);
    this.keys = keys;
    this.stages = stages;
  }

  /** Draws the bars `progress` of the way from their places in one stage to those in another. */
  drawBars(canvas: HTMLCanvasElement, from: number, to: number, progress: number): void {
    const { context, width, height } = this.begin(canvas);
    const slot = width / this.keys.length;
    const gap = slot >= 5 ? 1 : 0;
    const origins = positionsOf(this.stages[from]);
    for (const [position, index] of this.stages[to].indices.entries()) {
      const at = position + (origins[index] - position) * (1 - progress);
      const left = Math.round(at * slot);
      const top = Math.round(height * (1 - this.keys[index]));
      context.globalAlpha = opacityAt(this.stages[to], position);
      context.fillStyle = this.colours[index];
      context.fillRect(left, top, Math.round((at + 1) * slot) - left - gap, height - top);
    }
  }

  /** Draws one stripe for each stage, and fades those after `current`. */
  drawHistory(canvas: HTMLCanvasElement, current: number): void {
    const { context, width, height } = this.begin(canvas);
    const xOf = (position: number) => Math.round((position * width) / this.keys.length);
    const yOf = (stage: number) => Math.round((stage * height) / this.stages.length);
    const gap = yOf(1) >= 8 ? 2 : 0;
    for (const [number, stage] of this.stages.entries()) {
      const [top, bottom] = [yOf(number), yOf(number + 1) - gap];
      for (const [position, index] of stage.indices.entries()) {
        context.globalAlpha = opacityAt(stage, position) * (number > current ? 0.3 : 1);
        context.fillStyle = this.colours[index];
        context.fillRect(xOf(position), top, xOf(position + 1) - xOf(position), bottom - top);
      }
    }
  }

  private begin(canvas: HTMLCanvasElement) {
    fitCanvas(canvas);
    const context = context2d(canvas);
    context.clearRect(0, 0, canvas.width, canvas.height);
    return { context, width: canvas.width, height: canvas.height };
  }
}
