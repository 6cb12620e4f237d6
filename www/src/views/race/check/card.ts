import { copyText } from '../../../shared/clipboard.ts';
import { element, find } from '../../../shared/dom.ts';
import { DOWNLOAD_FAILED } from '../../../shared/explain.ts';
import { showFigures } from '../../../shared/figures.ts';
import { attempt, type Page, tryAgain } from '../../../shared/view.ts';
import { planFor } from './calls.ts';
import { type Findings, type News, nextCall } from './findings.ts';
import { gridOf, nameOf, problemsOf, reportOf, summaryOf, WORDS } from './report.ts';

/** Wires up "Check this device". `onBusy` hears when it takes the GPU, and when it lets go. */
export function mountCheck(page: Page, onBusy: (busy: boolean) => void): void {
  const { adapter } = page;
  const card = find(page.root, '#check');
  const [button, status, report] = ['#check-start', '[role=status]', 'samp'].map((selector) =>
    find(card, selector),
  );
  const details = find<HTMLDetailsElement>(card, 'details');
  const copyButton = find<HTMLButtonElement>(card, '#check-copy');
  let worker: Worker | undefined;
  let findings: Findings;

  function show(): void {
    const next = worker && nextCall(findings);
    const rows = gridOf(findings, ({ verdict }) => WORDS[verdict]);
    showFigures(find(card, '.figures'), adapter.kind === 'none' ? [] : rows);
    find(card, 'ul').replaceChildren(
      ...problemsOf(findings).map((problem) => element('li', { className: 'problem' }, [problem])),
    );
    const total = findings.sizes.length * findings.calls.length;
    const step = `${findings.outcomes.length + 1} of ${total}`;
    status.textContent = next ? `Checking ${step}: ${nameOf(next)}…` : summaryOf(findings);
    button.textContent = next ? 'Stop the check' : 'Check this device';
    report.textContent = next ? '' : reportOf(findings, adapter);
    details.hidden = copyButton.disabled = Boolean(next);
    copyButton.textContent = 'Copy report';
  }

  function end(interruption?: string): void {
    worker?.terminate();
    worker = undefined;
    findings.interruption = interruption;
    show();
    onBusy(false);
  }

  function hear(news: News): void {
    if ('interruption' in news) end(news.interruption);
    else if ('adapter' in news) findings.adapter = news.adapter;
    else if ('compile' in news) findings.compiles.push(news.compile);
    else {
      findings.outcomes.push(news.outcome);
      if (nextCall(findings)) show();
      else end();
    }
  }

  function start(): void {
    page.clearFailure();
    findings = { ...planFor(adapter.kind === 'software'), adapter: [], compiles: [], outcomes: [] };
    if (adapter.kind === 'none') {
      end(adapter.whyNone ?? '');
      return;
    }
    onBusy(true);
    worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }) => hear(data);
    worker.onerror = ({ message = DOWNLOAD_FAILED }) => {
      end(message);
      page.report(message, tryAgain(start));
    };
    worker.postMessage(findings);
    show();
  }

  async function copy(): Promise<void> {
    // Open either way: it shows what was copied, or what to copy by hand.
    details.open = true;
    await copyText(reportOf(findings, adapter));
    copyButton.textContent = 'Copied';
  }

  button.addEventListener('click', () => (worker ? end('You stopped it.') : start()));
  copyButton.addEventListener('click', () => attempt(page, copy));
  page.signal.addEventListener('abort', () => worker && end());
}
