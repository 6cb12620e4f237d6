// Made-up quotes, the same for every visitor. A real page would have a socket here.

export interface Quote {
  /** Its place in the array. */
  id: number;
  symbol: string;
  venue: string;
  price: number;
  volume: number;
}

const VENUES = ['Frankfurt', 'London', 'Mumbai', 'New York', 'Sydney', 'Tokyo', 'Toronto'];

export function createFeed(rowCount = 1_000_000, changesPerTick = 1000) {
  let state = 1;
  const below = (limit: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const letter = () => 65 + below(26);
  const quotes = Array.from(
    { length: rowCount },
    (_, id): Quote => ({
      id,
      symbol: String.fromCharCode(letter(), letter(), letter(), letter()),
      venue: VENUES[below(VENUES.length)],
      price: (1000 + below(49_000)) / 100,
      volume: below(100_000),
    }),
  );
  const nextTick = () =>
    Array.from({ length: changesPerTick }, (): Quote => {
      const quote = quotes[below(rowCount)];
      return { ...quote, price: (1000 + below(49_000)) / 100, volume: below(100_000) };
    });
  return { quotes, nextTick };
}
