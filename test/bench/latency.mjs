import { once } from 'node:events';
import net from 'node:net';

/** A TCP proxy on loopback that delays each direction by half a round trip, and a new connection by a whole one. */
export async function startLatency(port, roundTripMs) {
  const sockets = new Set();
  const server = net.createServer({ noDelay: true }, (client) => {
    const upstream = net.connect({ host: '127.0.0.1', port, noDelay: true });
    const later = (action) => setTimeout(action, roundTripMs / 2);
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.on('error', () => undefined).on('close', () => later(() => to.end()));
      setTimeout(() => from.on('data', (chunk) => later(() => to.write(chunk))), roundTripMs);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    port: server.address().port,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
