import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/shell.js';

/**
 * The `js` code blocks of the README and docs/, each a whole module. A block fenced as
 * `js continued` is appended to the one before it. Fragments are fenced as `ts`, and are not run.
 */
export function readExamples() {
  const pages = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];
  const examples = [];
  for (const page of pages.filter((name) => name.endsWith('.md') && existsSync(join(ROOT, name)))) {
    const text = readFileSync(join(ROOT, page), 'utf8');
    for (const block of text.matchAll(/^```js( continued)?\n(.*?)^```/gms)) {
      const [, continued, code] = block;
      const line = text.slice(0, block.index).split('\n').length;
      if (continued) examples.at(-1).code += code;
      else examples.push({ place: `${page}:${line}`, code });
    }
  }
  if (examples.length === 0) throw new Error('found no example in the docs');
  return examples;
}
