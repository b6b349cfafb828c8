// Answers that hold for one synchronous reading of the page, during which the page cannot change.

const memos: Map<unknown, unknown>[] = [];
let reading = false;

export function inOneReading<T>(read: () => T): T {
  if (reading) return read();
  reading = true;
  try {
    return read();
  } finally {
    reading = false;
    for (const memo of memos) memo.clear();
  }
}

/** For a module's top level. Outside a reading, the function is simply called. */
export function perReading<K, V>(compute: (key: K) => V): (key: K) => V {
  const known = new Map<K, V>();
  memos.push(known);
  return (key) => {
    if (!reading) return compute(key);
    let value = known.get(key);
    if (value === undefined && !known.has(key)) {
      value = compute(key);
      known.set(key, value);
    }
    return value as V;
  };
}
