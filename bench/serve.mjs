import { once } from 'node:events';
import { createServer } from 'node:http';

/** Serves `handle(url, body, response)` on a free loopback port. */
export async function serve(handle) {
  const server = createServer((request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => handle(new URL(request.url, 'http://127.0.0.1'), Buffer.concat(chunks), response));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export function replyJson(response, body) {
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** A body that is not JSON, such as an upload, has nothing that these servers need. */
export function parseBody(body) {
  try {
    return JSON.parse(body);
  } catch {
    return {};
  }
}
