import { seededRandom } from '../../../shared/random.ts';

/** What a job culls among 32-bit integers. */
export const OUT_OF_SIGHT = 0xffffffff;

const AWKWARD = [Number.NaN, -0, 0, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
const TOWNS = ['Oslo', 'Lima', 'Århus', 'oslo', '東京', '', null];

/** The same data on every device. Many keys tie, so that an unstable sort shows. */
export function makeSample(size: number) {
  const random = seededRandom(size);
  const below = (limit: number) => Math.floor(random() * limit);
  const floats = new Float32Array(size).map(() =>
    random() < 0.02 ? AWKWARD[below(AWKWARD.length)] : (below(size / 2) - size / 4) / 7,
  );
  // Row lengths from none to a third of the keys, since each range has kernels of its own.
  const bounds = [0];
  for (let end = 0; end < size; bounds.push(end)) {
    end = Math.min(size, end + Math.floor((size / 3) ** (random() ** 2)) - 1);
  }
  return {
    size,
    floats,
    doubles: Float64Array.from(floats, (key) => key / 3),
    shorts: Int16Array.from(floats, (key) => key * 7),
    slices: Uint32Array.from(floats, (key) =>
      Number.isNaN(key) ? OUT_OF_SIGHT : (key * 7) & 0xffff,
    ),
    teams: new Uint32Array(size).map(() => below(40)),
    ids: new Uint32Array(size).map(() => below(2 ** 32)),
    offsets: Uint32Array.from(bounds),
    towns: Array.from(floats, () => TOWNS[below(TOWNS.length)]),
  };
}

export type Sample = ReturnType<typeof makeSample>;
