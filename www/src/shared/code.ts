import { highlight } from 'sugar-high';
import { find } from './dom.ts';

/** Shows the lines that do a view's sorting. The highlighter escapes them. */
export function showCode(root: HTMLElement, lines: string[]): void {
  find(root, 'pre code').innerHTML = highlight(lines.join('\n'));
}
