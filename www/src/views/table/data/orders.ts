import { seededRandom } from '../../../shared/random.ts';
import { type Column, packTexts, type ReportProgress, type Table } from './table.ts';

const CITIES = [
  ...[
    'Lagos',
    'São Paulo',
    'Mumbai',
    'Osaka',
    'Cairo',
    'İzmir',
    'Lima',
    'Zürich',
    'Århus',
    'Perth',
  ],
  ...['Łódź', 'Accra', 'Hanoi', 'Québec', 'Denver', 'Évora', 'Nairobi', 'Busan', 'Tromsø', 'Quito'],
];
const PRODUCTS = Object.entries({
  lamp: 45,
  chair: 120,
  rug: 180,
  shelf: 90,
  desk: 310,
  mirror: 70,
  sofa: 640,
  bed: 520,
});
const FIRST_MINUTE = Date.UTC(2020, 0) / 60_000;
const MINUTES = 5 * 365 * 24 * 60;
const UNPRICED_SHARE = 0.02;
const ROWS_A_REPORT = 250_000;

/** Made-up orders of a furniture shop, the same for every visitor. */
export function generateOrders(rowCount: number, report: ReportProgress): Table {
  const random = seededRandom(1);
  const [placed, prices] = [new Float64Array(rowCount), new Float64Array(rowCount)];
  const [cities, products, isPriced] = [0, 1, 2].map(() => new Uint8Array(rowCount));
  const quantities = new Int16Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    if (row % ROWS_A_REPORT === 0) report(row / rowCount);
    placed[row] = 60_000 * Math.floor(FIRST_MINUTE + random() * MINUTES);
    cities[row] = random() ** 2 * CITIES.length;
    products[row] = random() * PRODUCTS.length;
    const markup = Math.exp(random() + random() + random() - 1.5) * (0.7 + (cities[row] % 7) / 10);
    prices[row] = Math.round(100 * PRODUCTS[products[row]][1] * markup) / 100;
    isPriced[row] = Number(random() > UNPRICED_SHARE);
    quantities[row] = 1 - 3 * Math.log(1 - random());
  }

  const category = (name: string, entries: string[], codes: Uint8Array): Column => {
    const width = Math.max(...entries.map((entry) => entry.length));
    return {
      name,
      kind: 'text',
      words: { texts: packTexts(entries, codes) },
      isCategory: true,
      width,
    };
  };
  const price = { keys: prices, validity: isPriced, decimals: 2 };
  const productNames = PRODUCTS.map(([name]) => name);
  const columns: Column[] = [
    { name: 'placed', kind: 'date', numbers: { keys: placed }, isCategory: false, width: 16 },
    category('city', CITIES, cities),
    category('product', productNames, products),
    { name: 'price', kind: 'number', numbers: price, isCategory: false, width: 7 },
    { name: 'quantity', kind: 'number', numbers: { keys: quantities }, isCategory: true, width: 2 },
  ];
  return { columns, rowCount, notes: [] };
}
