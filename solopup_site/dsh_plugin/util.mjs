/** @param {unknown} error */
export function describe(error) {
  return error instanceof Error ? error.message : String(error);
}

/** Writes to stderr: stdout carries the SDK's protocol, and DSH's logger is silent in some profiles.
 * @param {unknown} problem */
export function warn(problem) {
  console.error(`solopup: ${describe(problem)}`);
}

/** The work's result, or undefined when it takes too long. The work itself goes on.
 * @template T @param {number} ms @param {Promise<T>} work @returns {Promise<T | undefined>} */
export function within(ms, work) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms, undefined);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
