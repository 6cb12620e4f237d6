import { element, find } from '../shared/dom.ts';
import { explain } from '../shared/explain.ts';
import type { Remedy } from '../shared/view.ts';

export interface Failure {
  error: unknown;
  remedy: Remedy;
  dismiss(): void;
}

/** Shows `failure`, or with none hides the banner. */
export function showBanner(failure: Failure | undefined): void {
  const banner = find(document, '#failure');
  banner.hidden = !failure;
  if (!failure) {
    banner.replaceChildren();
    return;
  }
  const { error, remedy, dismiss } = failure;
  const applyRemedy = () => {
    dismiss();
    remedy.run();
  };
  banner.replaceChildren(
    element('p', {}, [explain(error)]),
    element('div', { className: 'actions' }, [
      element('button', { className: 'primary', onclick: applyRemedy }, [remedy.label]),
      element('button', { onclick: dismiss }, ['Dismiss']),
    ]),
  );
}
