// Answers that hold for one synchronous reading of the page, during which the page cannot change.

let reading: Map<unknown, Map<unknown, unknown>> | undefined;

export function inOneReading<T>(read: () => T): T {
  if (reading) return read();
  reading = new Map();
  try {
    return read();
  } finally {
    reading = undefined;
  }
}

/** Outside a reading, the function is simply called. */
export function perReading<K, V>(compute: (key: K) => V): (key: K) => V {
  return (key) => {
    if (!reading) return compute(key);
    let known = reading.get(compute) as Map<K, V> | undefined;
    if (!known) {
      known = new Map();
      reading.set(compute, known);
    }
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as V;
  };
}
