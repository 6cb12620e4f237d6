import { createSorter } from 'wgsort';
import { type Adapter, findAdapter, noAdapter, requestDevice } from '../shared/adapter.ts';
import { messageOf } from '../shared/dom.ts';
import type { Page } from '../shared/view.ts';

export type Machine = Pick<Page, 'adapter' | 'sorter'>;

/** Far longer than waking a laptop's second GPU takes. */
const PATIENCE_MS = 10_000;

async function workingAdapter(): Promise<Adapter> {
  const adapter = await findAdapter();
  // A sorter would hide a refusal by using the CPU, and the views must know what to offer.
  if (adapter.kind !== 'none') (await requestDevice()).destroy();
  return adapter;
}

/** The adapter and a sorter. If the GPU refuses or never answers, the views get the CPU alone. */
export async function openMachine(): Promise<Machine> {
  const silent = noAdapter('This browser’s GPU did not answer. Reload the page to try it again.');
  const [adapter, onCpu] = await Promise.all([
    Promise.race([
      workingAdapter().catch((error) =>
        noAdapter(`This browser’s GPU would not start (${messageOf(error)}).`),
      ),
      new Promise<Adapter>((resolve) => setTimeout(resolve, PATIENCE_MS, silent)),
    ]),
    // Loads the module meanwhile.
    createSorter({ backend: 'cpu' }),
  ]);
  if (adapter.kind === 'none') return { adapter, sorter: onCpu };
  const sorter = await createSorter();
  onCpu.destroy();
  return { adapter, sorter };
}
