export type Rgb = [red: number, green: number, blue: number];

const STOPS: Rgb[] = [
  [45, 212, 220],
  [79, 107, 255],
  [180, 92, 242],
  [255, 92, 138],
  [255, 171, 64],
  [255, 232, 130],
];

export const mix = (from: Rgb, to: Rgb, t: number): Rgb => [
  from[0] + (to[0] - from[0]) * t,
  from[1] + (to[1] - from[1]) * t,
  from[2] + (to[2] - from[2]) * t,
];

/** The colour at `t`, from 0 to 1, along evenly spaced stops: by default the demo's own. */
export function ramp(t: number, stops = STOPS): Rgb {
  const position = Math.min(Math.max(t, 0), 1) * (stops.length - 1);
  const below = Math.min(Math.floor(position), stops.length - 2);
  return mix(stops[below], stops[below + 1], position - below);
}

export const css = (colour: Rgb) => `rgb(${colour.map(Math.round).join(' ')})`;
