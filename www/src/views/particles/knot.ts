import { mix, ramp } from '../../shared/colour.ts';
import { seededRandom } from '../../shared/random.ts';

/** Three floats of position, then four bytes of colour. */
export const POINT_BYTES = 16;

/** Points around a torus knot, in order along it. They fit in a sphere of radius 1. */
export function makeKnot(count: number): ArrayBuffer {
  const random = seededRandom(3);
  const points = new ArrayBuffer(count * POINT_BYTES);
  const floats = new Float32Array(points);
  const bytes = new Uint8ClampedArray(points);
  for (let i = 0; i < count; i++) {
    const along = (2 * Math.PI * i) / count;
    const fromAxis = 0.56 + 0.25 * Math.cos(3 * along);
    const up = 2 * random() - 1;
    const around = 2 * Math.PI * random();
    const thickness = 0.125 + 0.06 * random() ** 8;
    const sideways = thickness * Math.sqrt(1 - up * up);
    floats[4 * i] = fromAxis * Math.cos(2 * along) + sideways * Math.cos(around);
    floats[4 * i + 1] = fromAxis * Math.sin(2 * along) + thickness * up;
    floats[4 * i + 2] = 0.3 * Math.sin(3 * along) + sideways * Math.sin(around);

    const hue = ramp(1 - Math.abs((2 * i) / count - 1));
    const light = 0.5 + 0.4 * up + 0.25 * (random() - 0.5);
    const shades = [mix(hue, [8, 8, 30], 0.85), hue, mix(hue, [255, 255, 255], 0.5)];
    bytes.set(ramp(0.9 * light, shades), POINT_BYTES * i + 12);
  }
  return points;
}
