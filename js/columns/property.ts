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

export function readAt(site: number, item: Record<PropertyKey, unknown>, name: PropertyKey) {
  switch (site) {
    case 0:
      return item[name];
    case 1:
      return item[name];
    case 2:
      return item[name];
    case 3:
      return item[name];
    case 4:
      return item[name];
    case 5:
      return item[name];
    case 6:
      return item[name];
    default:
      return item[name];
  }
}
