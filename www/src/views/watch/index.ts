import { showCode } from '../../shared/code.ts';
import { directionControl, dropdown, segmented, showControls } from '../../shared/controls.ts';
import { find } from '../../shared/dom.ts';
import { coalesce, explainMissingGpu, type Page } from '../../shared/view.ts';
import { Painter } from './painter.ts';
import { makeKeys, PATTERNS } from './patterns.ts';
import { createPlayer } from './player.ts';
import { type Algorithm, specFor, traceStages } from './stages.ts';

export { default as markup } from './view.html?raw';

const METHODS: Record<Algorithm, string> = {
  bitonic:
    'Bitonic sort compares fixed pairs of positions, whatever the data. All the pairs of a stage swap at once, and ties go by index.',
  merge:
    'Merge sort orders small tiles, then joins neighbouring runs. Each thread finds its own share of a merge by binary search.',
  radix:
    'Radix sort never compares. It deals keys out by one digit of their bits, lowest first, so order appears only at the end.',
  sample:
    'Sample sort draws splitters from the keys, and these cut them into buckets. One workgroup sorts each bucket. A real call sorts all the buckets at once.',
  select:
    'Radix select finds the median without sorting. Each digit, from the highest, rules keys out to the left or right, where they fade.',
};

export async function mount(page: Page): Promise<void> {
  const { root, sorter, adapter } = page;
  const algorithm = segmented('Algorithm', [
    ['Bitonic', 'bitonic'],
    ['Merge', 'merge'],
    ['Radix', 'radix'],
    ['Sample', 'sample'],
    ['Select', 'select'],
  ]);
  const size = segmented(
    'Keys',
    [64, 128, 256, 512].map((n) => [`${n}`, n] as const),
    adapter.kind === 'software' ? 128 : 256,
  );
  const pattern = dropdown('Input', PATTERNS);
  const direction = directionControl();

  function describe() {
    const spec = specFor(algorithm.value(), size.value(), direction.value());
    const detail = spec.op === 'partition' ? `kth: ${spec.kth}` : `algorithm: '${spec.algorithm}'`;
    showCode(root, [
      `const spec = { op: '${spec.op}', dtype: 'f32', shape: [${spec.shape}], ${detail}, descending: ${spec.descending} };`,
      'for await (const { label, indices } of sorter.trace(keys, spec)) draw(label, indices);',
    ]);
    return spec;
  }

  if (adapter.kind === 'none') {
    describe();
    explainMissingGpu(page, 'It shows states read back from a GPU, and does not imitate them.');
    return;
  }

  const player = createPlayer(page);
  const trace = coalesce(page, async (outdated) => {
    const keys = makeKeys(pattern.value(), size.value());
    try {
      player.load(new Painter(keys, await traceStages(sorter, keys, showChoice(), outdated)));
    } catch (error) {
      if (!outdated.aborted) player.unload('No stages', 'The GPU did not finish this trace.');
      throw error;
    }
  });

  function showChoice() {
    find(root, '#method').textContent = METHODS[algorithm.value()];
    player.unload(`Loading ${algorithm.value()}…`, 'A first run compiles its kernels.');
    return describe();
  }

  showControls(page, [algorithm, size, pattern, direction], () => {
    // The new trace may have to wait for an earlier compile, but the words need not.
    showChoice();
    void trace();
  });
  await trace();
}
