export const SERIES = {
  builtin: 'Built-in',
  cpu: 'wgsort CPU',
  gpu: 'wgsort GPU, with transfers',
  resident: 'wgsort GPU alone',
} as const;

export type Series = keyof typeof SERIES;
export type Operation = 'sort' | 'argsort';

export interface Sweep {
  operation: Operation;
  sizes: number[];
  series: Series[];
}

export interface Point {
  series: Series;
  size: number;
  ms: number;
}

/** What the worker is sent. A race that was paused goes on after the points that it has. */
export interface Order {
  sweep: Sweep;
  done: Point[];
}

/** What the worker posts: each point once it is checked, or why it stopped. */
export type Report = { point: Point } | { error: string };

export const timeOf = (points: Point[], series: Series, size: number) =>
  points.find((point) => point.series === series && point.size === size)?.ms;

/** At each size that both have run, by how much `winner` is ahead. Negative where it is behind. */
export const leadsOf = (points: Point[], winner: Series, loser: Series) =>
  points.flatMap(({ series, size, ms }) => {
    const rival = timeOf(points, loser, size);
    return series === winner && rival ? [{ size, ms, lead: Math.log(rival / ms) }] : [];
  });

/**
 * Where `winner`'s line on the log-log plot last drops below `loser`'s. Undefined when it ends
 * behind; `fromStart` when it is never behind.
 */
export function crossover(points: Point[], winner: Series, loser: Series) {
  const leads = leadsOf(points, winner, loser);
  const lastLoss = leads.findLastIndex(({ lead }) => lead <= 0);
  if (lastLoss === leads.length - 1) return undefined;
  if (lastLoss < 0) return { ...leads[0], fromStart: true };
  const [behind, ahead] = leads.slice(lastLoss);
  const t = behind.lead / (behind.lead - ahead.lead);
  return {
    size: Math.round(Number((behind.size * (ahead.size / behind.size) ** t).toPrecision(2))),
    ms: behind.ms * (ahead.ms / behind.ms) ** t,
    fromStart: false,
  };
}
