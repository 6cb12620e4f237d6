import { seeded } from '../../support/patterns.js';
import { assertEqual, show } from './assert.js';
import { SEED } from './settings.js';

/** Every test starts from the run's seed, so that one test replays alone. */
export async function runTest(suite, name) {
  const { default: tests } = await import(suite);
  return tests[name](seeded(SEED));
}

export function assertShows(value, text) {
  assertEqual(show(value), text, 'what the example prints');
}

/** Runs a module, and checks each `console.log(value); // → text` in it. */
export async function runExample(code) {
  const checked = code.replace(
    /console\.log\((.*)\); +\/\/ → (.*)/g,
    (_, value, text) => `assertShows(${value}, ${JSON.stringify(text)});`,
  );
  const module = `import { assertShows } from '${import.meta.url}';${checked}`;
  await import(URL.createObjectURL(new Blob([module], { type: 'text/javascript' })));
}
