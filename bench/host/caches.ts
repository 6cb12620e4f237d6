// Keeps the drivers' shader caches, which outlive a browser's profile, from a new browser.

const UNCACHED = { __GL_SHADER_DISK_CACHE: '0', MESA_SHADER_CACHE_DISABLE: 'true' };

/** Whatever `launch` starts inherits these variables. */
export async function withoutDriverCaches<T>(launch: () => Promise<T>): Promise<T> {
  const before = Object.keys(UNCACHED).map((name) => [name, process.env[name]] as const);
  Object.assign(process.env, UNCACHED);
  try {
    return await launch();
  } finally {
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  }
}
