// Reads a property whose name is a variable about as fast as one whose name is written out.
//
// An engine caches a lookup where it stands in the source, and gives up once that site has seen two
// names. So each of the first few names has a site of its own, and the rest share the last.

const OWN_SITES = 7;
const names: PropertyKey[] = [];

/** Negative for the shared one. */
export function siteOf(name: PropertyKey): number {
  if (names.length < OWN_SITES && !names.includes(name)) names.push(name);
  return names.indexOf(name);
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
