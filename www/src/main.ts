import { createSorter } from 'wgsort';
import { type Adapter, findAdapter } from './shared/adapter.ts';
import { find, messageOf, say } from './shared/dom.ts';
import type { View } from './shared/view.ts';

const start = () => import('./views/start/index.ts');
const VIEWS = new Map<string, () => Promise<View>>([
  ['#watch', () => import('./views/watch/index.ts')],
  ['#race', () => import('./views/race/index.ts')],
  ['#table', () => import('./views/table/index.ts')],
  ['#pixels', () => import('./views/pixels/index.ts')],
  ['#particles', () => import('./views/particles/index.ts')],
]);

function showAdapter({ kind, name, note }: Adapter): void {
  const chip = find(document, '#adapter');
  chip.dataset.kind = kind;
  chip.textContent = name;
  say(find(document, '#adapter-note'), note);
}

const ready = Promise.all([findAdapter(), createSorter()]);
let visit = new AbortController();

async function showView(): Promise<void> {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const failure = find(document, '#failure');
  const report = (error: unknown) => {
    if (!signal.aborted) say(failure, messageOf(error));
  };
  say(failure, '');
  for (const link of document.querySelectorAll<HTMLAnchorElement>('nav a')) {
    link.ariaCurrent = link.hash === location.hash ? 'page' : null;
  }
  const current = document.querySelector('nav [aria-current]');
  document.title = current ? `${current.textContent} · wgsort` : 'wgsort';

  try {
    const load = VIEWS.get(location.hash) ?? start;
    const [view, [adapter, sorter]] = await Promise.all([load(), ready]);
    if (signal.aborted) return;
    showAdapter(adapter);
    // A fresh root, so that a view's late work cannot write into its successor.
    const root = document.createElement('section');
    root.innerHTML = view.markup;
    find(document, 'main').replaceChildren(root);
    scrollTo(0, 0);
    await view.mount({ root, adapter, sorter, signal, report });
  } catch (error) {
    report(error);
  }
}

addEventListener('hashchange', showView);
void showView();
