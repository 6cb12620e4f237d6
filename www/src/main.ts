import type { Adapter } from './shared/adapter.ts';
import { find, say } from './shared/dom.ts';
import type { View } from './shared/view.ts';
import { KeptView } from './shell/kept-view.ts';
import { type Machine, openMachine } from './shell/machine.ts';

function showAdapter({ kind, name, note }: Adapter): void {
  const chip = find(document, '#adapter');
  chip.dataset.kind = kind;
  chip.textContent = name;
  say(find(document, '#adapter-note'), note);
}

let found: Promise<Machine> | undefined;

function machine(): Promise<Machine> {
  found ??= openMachine().then(
    (opened) => {
      showAdapter(opened.adapter);
      return opened;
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
  // A link makes a new entry in the history, which has no state. Back and Forward return to one.
  if (history.state) shown.restoreScroll();
  else scrollTo(0, 0);
  history.replaceState('visited', '');
}

// The browser would scroll before the view is back, while the page has another's height.
history.scrollRestoration = 'manual';
addEventListener('hashchange', showView);
showView();
