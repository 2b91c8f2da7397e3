import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Server } from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** Starts each line in which `loopback-main.ts` says what it kept a server from doing. */
export const HELD_TO_LOOPBACK = 'platform-e2e: this server ';

/** Listens on a loopback port that the OS picks, and returns it. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, LOOPBACK), 'listening');
  return (server.address() as AddressInfo).port;
}

/** For a program that must be told its port. */
export async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

export async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  const answered = await once(socket, 'connect').then(Boolean, () => false);
  socket.destroy();
  return answered;
}
