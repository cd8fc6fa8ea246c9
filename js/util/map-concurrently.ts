/** Maps `items` with at most `concurrency` calls of `mapItem` pending. Results are in input order. */
export async function mapConcurrently<Item, Output>(
  items: readonly Item[],
  concurrency: number,
  mapItem: (item: Item, index: number) => Promise<Output>,
): Promise<Output[]> {
  const results: Output[] = [];
  const queue = [...items].entries();
  const drainQueue = async () => {
    for (const [index, item] of queue) results[index] = await mapItem(item, index);
  };
  await Promise.all(Array.from({ length: Math.min(concurrency, items.length) }, drainQueue));
  return results;
}
