import { classOf } from './arguments.js';
import { load, type Wasm } from './wasm.js';

export * from './api.js';

const SOURCE_CLASS = /^(String|URL|Request|Response|Promise|ArrayBuffer|WebAssembly.Module)$/;

async function read(pending: unknown): Promise<Wasm> {
  const source = await pending;
  const kind = classOf(source);
  if (/^(String|URL|Request)$/.test(kind)) return readResponse(await fetch(source as RequestInfo));
  return kind === 'Response' ? readResponse(source as Response) : (source as Wasm);
}

function readResponse(response: Response): Promise<Wasm> {
  if (!response.ok) throw new Error(`status ${response.status} from '${response.url}'`);
  // Browsers compile during the download only if the server names exactly this type.
  return response.headers.get('Content-Type') === 'application/wasm'
    ? WebAssembly.compileStreaming(response)
    : response.arrayBuffer();
}

/**
 * Loads `wgsort/wgsort.wasm`. Calls made meanwhile wait for it, and once it has succeeded further
 * calls to `init` do nothing.
 *
 * @param source The file's URL, its `Response`, its bytes or its compiled `WebAssembly.Module`.
 */
export async function init(source: string | object): Promise<void> {
  const kind = classOf(source);
  if (!source || !(SOURCE_CLASS.test(kind) || ArrayBuffer.isView(source))) {
    const shown = Object(source) === source ? `of class ${kind}` : String(source);
    throw new TypeError(
      `source is ${shown}, but must be the URL, bytes or module of wgsort/wgsort.wasm`,
    );
  }
  await load(() => read(source));
}
