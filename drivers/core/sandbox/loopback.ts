import { randomInt } from 'node:crypto';
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Server } from 'node:net';
import { Blocked } from '../errors.ts';

export const LOOPBACK = '127.0.0.1';

/** Starts each line in which `loopback-main.ts` says what it kept a server from doing. */
export const HELD_TO_LOOPBACK = 'platform-e2e: this server ';

/** Listens on a loopback port that the OS picks, and returns it. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, LOOPBACK), 'listening');
  return (server.address() as AddressInfo).port;
}

/** Below the range from which any OS picks ports, so that no other program is given one by chance. */
const OWN_PORTS = { from: 20_000, to: 32_000, tries: 200, claimed: 128 };
const claims: Socket[] = [];

/**
 * For a program that must be told its port. The port is unused until that program listens, and again while it restarts.
 * So this process holds the UDP port of the same number, which keeps every other test from choosing it.
 */
export async function freePort(
  choose = (): number => randomInt(OWN_PORTS.from, OWN_PORTS.to),
): Promise<number> {
  for (let tries = 0; tries < OWN_PORTS.tries; tries++) {
    const [port, claim, server] = [choose(), createSocket('udp4').unref(), createServer()];
    try {
      await once(claim.bind(port, LOOPBACK), 'listening');
      await once(server.listen(port, LOOPBACK), 'listening');
    } catch {
      claim.close();
      continue;
    }
    await once(server.close(), 'close');
    if (claims.push(claim) > OWN_PORTS.claimed) claims.shift()?.close();
    return port;
  }
  throw new Blocked(
    `No port from ${OWN_PORTS.from} to ${OWN_PORTS.to} is free on ${LOOPBACK}.`,
    'End some of the programs that listen there.',
  );
}

export async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  const answered = await once(socket, 'connect').then(Boolean, () => false);
  socket.destroy();
  return answered;
}
