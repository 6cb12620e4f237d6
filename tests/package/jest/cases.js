// In place of Jest's five seconds, which a busy machine can use up.
const PATIENCE_MS = 60_000;

module.exports = (wgsort, sync) => {
  for (const [name, { sort, sortBy }, Result] of [
    ['wgsort', wgsort, Promise],
    ['wgsort/sync', sync, Float32Array],
  ]) {
    // The long one is enough to make an async call yield, and to need memory of its own.
    for (const length of [5, 1_100_000]) {
      const sorts = async () => {
        const keys = new Float32Array(length).map((_, at) => ((at * 7919) % 100_003) - 9000.5);
        keys.reverse();
        const expected = keys.slice().sort();
        const result = sort(keys);
        expect(result).toBeInstanceOf(Result);
        const sorted = await result;
        expect(sorted).toBeInstanceOf(Float32Array);
        expect(sorted).toHaveLength(length);
        expect(sorted.findIndex((key, at) => key !== expected[at])).toBe(-1);
      };
      test(`${name} sorts ${length} keys`, sorts, PATIENCE_MS);
    }

    const sortsObjects = async () => {
      const items = Array.from({ length: 100_003 }, (_, at) => ({ id: (at * 7919) % 100_003 }));
      const sorted = await sortBy(items, 'id');
      expect(sorted).toHaveLength(items.length);
      expect(sorted.findIndex(({ id }, at) => id !== at)).toBe(-1);
    };
    test(`${name} sorts objects`, sortsObjects, PATIENCE_MS);
  }
};
