// Reads a property whose name is a variable about as fast as one whose name is written out.
//
// An engine caches a lookup where it stands in the source, and gives up once that site has seen two
// names. So each of the first few names has a site of its own, and the rest share the last.

const OWN_SITES = 7;
const names: PropertyKey[] = [];

export function siteOf(name: PropertyKey): number {
  if (names.length < OWN_SITES && !names.includes(name)) names.push(name);
  return names.includes(name) ? names.indexOf(name) : OWN_SITES;
}

/** The cases must differ, or an app's minifier would merge them. */
export function readAt(site: number, item: Record<PropertyKey, unknown>, name: PropertyKey) {
  switch (site) {
    case 0:
      return item[names[0] as PropertyKey];
    case 1:
      return item[names[1] as PropertyKey];
    case 2:
      return item[names[2] as PropertyKey];
    case 3:
      return item[names[3] as PropertyKey];
    case 4:
      return item[names[4] as PropertyKey];
    case 5:
      return item[names[5] as PropertyKey];
    case 6:
      return item[names[6] as PropertyKey];
    default:
      return item[name];
  }
}

export function isPath(key: unknown): key is `${string}.${string}` {
  return typeof key === 'string' && key.includes('.');
}

/** Reads a name with dots: as a path, from any item that has no property of that very name. */
export function pathReader(items: readonly unknown[], name: string): (row: number) => unknown {
  const steps = name.split('.');
  const [sites, wholeSite] = [steps.map(siteOf), siteOf(name)];
  return (row) => {
    let value = items[row] as Record<PropertyKey, unknown> | null | undefined;
    if (value === undefined || value === null) return value;
    const own = readAt(wholeSite, value, name);
    if (own !== undefined || name in Object(value)) return own;
    for (let at = 0; at < steps.length && value !== undefined && value !== null; at++) {
      value = readAt(sites[at] as number, value, steps[at] as string) as typeof value;
    }
    return value;
  };
}
