const query = new URLSearchParams(location.search);

export const SEED = Number(query.get('seed'));
export const ON_HARDWARE = query.has('hardware');
