/** Computes each key's value once. Give a WeakMap as `cache` where the keys should not be kept alive. */
export function memoize<K, V>(
  compute: (key: K) => V,
  cache: NoInfer<{ has(key: K): boolean; get(key: K): unknown; set(key: K, value: V): unknown }> = new Map(),
): (key: K) => V {
  return (key) => {
    if (!cache.has(key)) cache.set(key, compute(key));
    return cache.get(key) as V;
  };
}
