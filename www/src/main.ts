import { createSorter } from 'wgsort';
import { type Adapter, findAdapter } from './shared/adapter.ts';
import { find, say } from './shared/dom.ts';
import type { View } from './shared/view.ts';
import { KeptView, type Machine } from './shell/kept-view.ts';

function showAdapter({ kind, name, note }: Adapter): void {
  const chip = find(document, '#adapter');
  chip.dataset.kind = kind;
  chip.textContent = name;
  say(find(document, '#adapter-note'), note);
}

let found: Promise<Machine> | undefined;

function machine(): Promise<Machine> {
  found ??= Promise.all([findAdapter(), createSorter()]).then(
    ([adapter, sorter]) => {
      showAdapter(adapter);
      return { adapter, sorter };
    },
    (error) => {
      found = undefined;
      throw error;
    },
  );
  return found;
}

const kept = (view: () => Promise<View>) => new KeptView({ view, machine });
const start = kept(() => import('./views/start/index.ts'));
const VIEWS = new Map([
  ['#watch', kept(() => import('./views/watch/index.ts'))],
  ['#race', kept(() => import('./views/race/index.ts'))],
  ['#table', kept(() => import('./views/table/index.ts'))],
  ['#pixels', kept(() => import('./views/pixels/index.ts'))],
  ['#particles', kept(() => import('./views/particles/index.ts'))],
]);
let shown: KeptView | undefined;

function showView(): void {
  for (const link of document.querySelectorAll<HTMLAnchorElement>('nav a')) {
    link.ariaCurrent = link.hash === location.hash ? 'page' : null;
  }
  const current = document.querySelector('nav [aria-current]');
  document.title = current ? `${current.textContent} · wgsort` : 'wgsort';

  shown?.leave();
  shown = VIEWS.get(location.hash) ?? start;
  shown.enter();
  scrollTo(0, 0);
}

addEventListener('hashchange', showView);
showView();
