import type { Adapter } from './adapter.ts';
import { element, find } from './dom.ts';
import type { Page, Remedy } from './view.ts';

/** A labelled input. Its `input` events bubble, so a view listens once, on the panel. */
export interface Control<T> {
  element: HTMLElement;
  value(): T;
}

type Choices<T> = readonly (readonly [label: string, value: T])[];

export function segmented<const T>(label: string, choices: Choices<T>, initial?: T): Control<T> {
  const radios = choices.map(([, value], i) =>
    element('input', {
      type: 'radio',
      name: label,
      checked: initial === undefined ? i === 0 : value === initial,
    }),
  );
  const segments = choices.map(([text], i) =>
    element('label', { className: 'hides-input' }, [radios[i], text]),
  );
  return {
    element: element('fieldset', { className: 'control' }, [
      element('legend', {}, [label]),
      element('div', { className: 'segments' }, segments),
    ]),
    value: () => choices[radios.findIndex((radio) => radio.checked)][1],
  };
}

export function dropdown<const T>(label: string, choices: Choices<T>): Control<T> {
  const options = choices.map(([text]) => new Option(text));
  const select = element('select', { ariaLabel: label }, options);
  return {
    element: element('label', { className: 'control' }, [element('span', {}, [label]), select]),
    value: () => choices[select.selectedIndex][1],
  };
}

export function slider(label: string, max: number, initial: number): Control<number> {
  const input = element('input', { type: 'range', max: `${max}`, value: `${initial}` });
  const shown = element('b', { ariaHidden: 'true' }, [input.value]);
  input.addEventListener('input', () => shown.replaceChildren(input.value));
  return {
    element: element('label', { className: 'control' }, [
      element('span', {}, [label, shown]),
      input,
    ]),
    value: () => input.valueAsNumber,
  };
}

export function toggle(label: string, checked: boolean): Control<boolean> {
  const input = element('input', { type: 'checkbox', role: 'switch', checked });
  return {
    element: element('label', { className: 'switch' }, [label, input]),
    value: () => input.checked,
  };
}

export const directionControl = (descending = false) =>
  segmented(
    'Direction',
    [
      ['Ascending', false],
      ['Descending', true],
    ],
    descending,
  );

export type Backend = 'auto' | 'gpu' | 'cpu';

export function backendControl(adapter: Adapter): Control<Backend> {
  const control = segmented('Run on', [
    ['Auto', 'auto'],
    ['GPU', 'gpu'],
    ['CPU', 'cpu'],
  ]);
  control.element.querySelectorAll('input')[1].disabled = adapter.kind === 'none';
  return control;
}

export function showControls({ root }: Page, controls: Control<unknown>[], onInput: () => void) {
  const panel = find(root, '.controls');
  panel.replaceChildren(...controls.map((control) => control.element));
  panel.addEventListener('input', onInput);
}

/** The way on from a file that could not be read. */
export const openAnother = ({ root }: Page): Remedy => ({
  label: 'Open another',
  run: () => find(root, 'input[type=file]').click(),
});

/** Takes files from the view's file input, and those dropped anywhere while it is in sight. */
export function acceptFiles({ root, onVisit }: Page, open: (file: File) => void): void {
  const input = find<HTMLInputElement>(root, 'input[type=file]');
  input.addEventListener('change', () => {
    if (input.files?.length) open(input.files[0]);
    // Otherwise choosing the same file again, once mended, would fire no event.
    input.value = '';
  });
  for (const type of ['dragover', 'dragleave', 'drop'] as const) {
    const onDrag = (event: DragEvent) => {
      event.preventDefault();
      root.classList.toggle('dropping', type === 'dragover');
      if (type === 'drop' && event.dataTransfer?.files.length) open(event.dataTransfer.files[0]);
    };
    onVisit((signal) => addEventListener(type, onDrag, { signal }));
  }
}
