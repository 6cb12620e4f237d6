import { mix, type Rgb, ramp } from '../../shared/colour.ts';
import { seededRandom } from '../../shared/random.ts';

const SKY: Rgb[] = [
  [14, 16, 58],
  [44, 40, 130],
  [136, 62, 170],
  [246, 96, 130],
  [255, 190, 110],
];
const CLOUD: Rgb[] = [
  [70, 190, 230],
  [255, 150, 190],
  [255, 226, 160],
];
const RIDGE: Rgb[] = [
  [168, 72, 150],
  [74, 44, 130],
  [14, 16, 48],
];
const SUNLIGHT: Rgb = [255, 244, 200];
const SHORE = 0.7;
const RIDGES = 4;
const LATTICE = 64;
/** Makes neighbouring lines cross the threshold at different places, so runs show as streaks. */
const GRAIN = 22;

const smooth = (t: number) => (t <= 0 ? 0 : t >= 1 ? 1 : t * t * (3 - 2 * t));

/** Fractal value noise, between 0 and 1. */
function createNoise(): (x: number, y: number) => number {
  const lattice = Float32Array.from({ length: LATTICE ** 2 }, seededRandom(11));
  const at = (x: number, y: number) => lattice[(y & (LATTICE - 1)) * LATTICE + (x & (LATTICE - 1))];
  return (x, y) => {
    let sum = 0;
    for (let scale = 1; scale <= 16; scale *= 2) {
      const i = Math.floor(x * scale);
      const j = Math.floor(y * scale);
      const s = smooth(x * scale - i);
      const upper = at(i, j) * (1 - s) + at(i + 1, j) * s;
      const lower = at(i, j + 1) * (1 - s) + at(i + 1, j + 1) * s;
      sum += (upper + (lower - upper) * smooth(y * scale - j)) / (2 * scale);
    }
    return sum;
  };
}

/** A sunset over mountains and a lake. Its clouds and ripples give the runs ragged ends. */
export function paintLandscape(width: number, height: number): ImageData {
  const noise = createNoise();
  const random = seededRandom(5);
  const image = new ImageData(width, height);

  function sky(u: number, v: number): Rgb {
    const fromSun = Math.hypot(((u - 0.62) * width) / height, v - 0.4);
    const glow = Math.max(smooth((0.12 - fromSun) / 0.004), 0.7 * Math.exp(-6 * fromSun));
    const clear = mix(ramp(v / 0.56, SKY), SUNLIGHT, glow);
    const cloud = smooth((noise(4 * u + 2 * v, 11 * v) - 0.52) / 0.2);
    if (cloud === 0 && v < 0.25 && random() < 0.002) return SUNLIGHT;
    return mix(clear, ramp(v / 0.45, CLOUD), 0.85 * cloud);
  }

  function land(u: number, v: number, crests: number[]): Rgb {
    const ridge = crests.findLastIndex((crest) => v > crest);
    if (ridge < 0) return sky(u, v);
    const rock = ramp(ridge / (RIDGES - 1) + 0.5 * (noise(26 * u + 9 * v, 18 * v) - 0.5), RIDGE);
    return mix(rock, SKY[3], 0.4 * smooth((v - crests[ridge]) / 0.2));
  }

  for (let x = 0; x < width; x++) {
    const u = x / width;
    const valley = Math.min(Math.abs(u - 0.6) * 2.2, 1);
    const crests = Array.from({ length: RIDGES }, (_, i) => {
      const peaks = 1 - Math.abs(2 * noise((3 + i) * u + 7 * i, 5 * i) - 1);
      return 0.56 + 0.055 * i - peaks * (0.07 + (0.2 - 0.03 * i) * valley);
    });
    for (let y = 0; y < height; y++) {
      const v = y / height;
      const depth = v - SHORE;
      const ripple = depth > 0 ? (noise(9 * u, 110 * v) - 0.5) * (0.03 + 0.6 * depth) : 0;
      const colour =
        depth > 0
          ? mix(land(u, SHORE - 1.7 * depth + ripple, crests), [90, 30, 130], 0.12 + depth)
          : land(u, v, crests);
      const grain = GRAIN * (random() - 0.5);
      const at = 4 * (y * width + x);
      for (let channel = 0; channel < 3; channel++)
        image.data[at + channel] = colour[channel] + grain;
      image.data[at + 3] = 255;
    }
  }
  return image;
}
