/** Fetches one of the demo's own data files. */
export async function fetchFlights(url: string, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`The flights did not load: HTTP ${response.status}.`);
  // Some hosts, and networks that want a sign-in, answer any address with a page and status 200.
  if (response.headers.get('content-type')?.includes('html')) {
    throw new Error('The flights did not load: the server sent a web page in their place.');
  }
  return response;
}
