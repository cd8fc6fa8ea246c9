// Serves a `fetch` function on loopback.

import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";

/** Returns the server's origin. The server is closed when the test `t` ends. */
export async function serveFetch(t, fetch) {
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const body = method === "GET" || method === "HEAD" ? undefined : incoming;
    try {
      const response = await fetch(new Request(origin + url, { method, headers, body, duplex: "half" }));
      outgoing.writeHead(response.status, Object.fromEntries(response.headers));
      await pipeline(Readable.from(response.body ?? []), outgoing);
    } catch (error) {
      outgoing.destroy(error);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return origin;
}
