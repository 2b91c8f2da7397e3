// Preloaded into the Node processes of a server that has no setting for its address, or for its calls home.
// It says on stderr what it changed, so that the lane can warn of it.
import { Server, Socket, type ListenOptions, type TcpSocketConnectOpts } from 'node:net';
import { HELD_TO_LOOPBACK, LOOPBACK } from './loopback.ts';

type Method<This> = (this: This, ...args: unknown[]) => This;

const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1)$/i.test(host);
const tell = (what: string): void => console.error(HELD_TO_LOOPBACK + what);

/** Both methods take options, a port with an optional host, or the path of a local socket. */
function toOptions([first, second]: unknown[]): Partial<ListenOptions & TcpSocketConnectOpts> {
  if (typeof first === 'object' && first) return first;
  if (typeof first === 'string' && Number.isNaN(Number(first))) return { path: first };
  return { port: Number(first) || 0, host: typeof second === 'string' ? second : undefined };
}

const findCallbacks = (args: unknown[]): unknown[] => args.filter((arg) => typeof arg === 'function');

const listen = Reflect.get(Server.prototype, 'listen') as Method<Server>;
Server.prototype.listen = function (this: Server, ...args: unknown[]): Server {
  const options = toOptions(args);
  if (!('port' in options) || isLoopback(options.host ?? '')) return listen.apply(this, args);
  tell('asked to listen on more than loopback');
  return listen.call(this, { ...options, host: LOOPBACK }, ...findCallbacks(args));
};

const connect = Reflect.get(Socket.prototype, 'connect') as Method<Socket>;
Socket.prototype.connect = function (this: Socket, ...args: unknown[]): Socket {
  // net.connect passes its arguments on as one array.
  const given = args.flat();
  const { host, path } = toOptions(given);
  if (path || !host || isLoopback(host)) return connect.apply(this, args);
  tell(`tried to reach ${host}`);
  const error = Object.assign(new Error(`${host} is outside the sandbox`), { code: 'ENOTFOUND' });
  // It fails as a name does on a machine that is offline. An address would not be looked up, hence the other host.
  const lookup: TcpSocketConnectOpts['lookup'] = (_host, _options, done) => process.nextTick(done, error);
  return connect.call(
    this,
    { ...toOptions(given), host: 'outside.invalid', lookup },
    ...findCallbacks(given),
  );
};
