/** The HTTP client. It starts the local service when nothing is there to answer. */

/** @import { Config, Env } from "./types.js" */
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { defaultHome, launch } from "./launch.mjs";
import { describe, warn } from "./util.mjs";

const WAIT_MS = 300;
const REQUEST_MS = 10_000;
const START_MS = 60_000;
const RIVAL_START_MS = 10_000;
const POLL_MS = 50;
const RESTART_PAUSE_MS = 30_000;
// Nothing received the request: there is no address file, its process is gone, or its port is closed.
const NOT_RUNNING = ["ENOENT", "ESRCH", "EPERM", "ECONNREFUSED"];
const REFUSALS = [400, 404, 409, 413, 422];

/** The service understood the request and will never accept it. Any other failure may pass. */
export class Refusal extends Error {}

export class Service {
  /** Whether a process that this plugin started is alive but not yet answering. */
  booting = false;
  /** @type {Promise<void> | undefined} */
  #starting;
  #startFailure = { until: 0, reason: "" };
  #grace = false;
  #warned = false;
  #stopped = new AbortController();

  /** @param {Config} config @param {Env} env */
  constructor(config, env) {
    checkConfig(config);
    this.url = config.url?.replace(/\/$/, "");
    this.home = absolute(config.home ?? defaultHome(env));
    this.tokenFile = config.tokenFile ? absolute(config.tokenFile) : join(this.home, "token");
    this.command = config.command ?? ["solopup"];
    this.waitMs = config.waitMs ?? WAIT_MS;
    this.env = { ...env, SOLOPUP_HOME: this.home };
  }

  /** Connects, or starts the service, while the user is still typing. A failure is reported when it matters. */
  warmUp() {
    this.#reach("/health").catch(() => {});
  }

  /** Whether this is the first turn since the plugin started the service. Retries of a failed start do not count. */
  takeStartGrace() {
    const granted = this.#grace;
    this.#grace = false;
    return granted;
  }

  stop() {
    this.#stopped.abort();
  }

  /** POSTs the body, or GETs without one. An outage is reported once, however many requests it fails.
   * @param {string} path @param {object} [body] @param {number} [timeout] @returns {Promise<any>} */
  async request(path, body, timeout) {
    try {
      const reply = await this.#reach(path, body, timeout);
      this.#warned = false;
      this.#startFailure = { until: 0, reason: "" };
      return reply;
    } catch (/** @type {any} */ error) {
      if (error instanceof Refusal) throw error;
      const cause = error.name === "AbortError" || error.name === "TimeoutError" ? "no answer" : (error.cause ?? error);
      const outage = new Error(`The memory service is unavailable (${describe(cause)}).`);
      if (!this.#warned) warn(`${outage.message} The chat goes on without it.`);
      this.#warned = true;
      throw outage;
    }
  }

  /** A bare request, for what is not worth starting the service for.
   * @param {string} path @param {object} [body] @param {number} [timeout] @returns {Promise<any>} */
  async send(path, body, timeout = REQUEST_MS) {
    const [url, token] = await Promise.all([this.url ?? this.#localUrl(), readFile(this.tokenFile, "utf8")]);
    const response = await fetch(`${url}/api/v1${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token.trim()}`, "content-type": "application/json" },
      body: JSON.stringify(body),
      redirect: "error",
      signal: AbortSignal.any([this.#stopped.signal, AbortSignal.timeout(timeout)]),
    });
    if (response.ok) return response.json();
    const reply = /** @type {{detail?: string}} */ (await response.json().catch(() => ({})));
    const status = `HTTP ${response.status}`;
    // A 404 without our `detail` comes from a proxy or a wrong address, and says nothing about the request.
    const refused = REFUSALS.includes(response.status) && (reply.detail || response.status === 413);
    throw new (refused ? Refusal : Error)(reply.detail ?? status);
  }

  /** @param {string} path @param {object} [body] @param {number} [timeout] */
  #reach(path, body, timeout) {
    return this.send(path, body, timeout).catch(async (error) => {
      if (this.url || !NOT_RUNNING.includes(error.cause?.code ?? error.code)) throw error;
      await this.#start();
      return this.send(path, body, timeout);
    });
  }

  async #localUrl() {
    const { url, pid } = JSON.parse(await readFile(join(this.home, "service.json"), "utf8"));
    // Signal 0 only asks whether the process lives. After a crash, the port may be another program's by now.
    process.kill(pid, 0);
    return url;
  }

  #start() {
    this.#stopped.signal.throwIfAborted();
    if (Date.now() < this.#startFailure.until) throw new Error(this.#startFailure.reason);
    this.#starting ??= this.#launchAndWait().finally(() => {
      this.#starting = undefined;
      this.booting = false;
    });
    return this.#starting;
  }

  async #launchAndWait() {
    let deadline = Date.now() + START_MS;
    let reason = "it has not finished starting";
    this.#grace = !this.#startFailure.reason;
    this.booting = true;
    launch(this.command, this.env).then(
      () => {
        // Ours also exits when another host has just started one, so keep looking for a while.
        reason = "it did not start; run `solopup serve` to see why";
        deadline = Date.now() + RIVAL_START_MS;
        this.booting = false;
      },
      () => {
        reason = `${this.command[0]} could not be run; run \`solopup install-dsh\` again`;
        deadline = 0;
      },
    );
    while (Date.now() < deadline) {
      await sleep(POLL_MS, undefined, { signal: this.#stopped.signal }).catch(() => {
        throw new Error(reason);
      });
      if (await this.send("/health").catch(() => false)) return;
    }
    this.#startFailure = { until: Date.now() + RESTART_PAUSE_MS, reason };
    throw new Error(reason);
  }
}

/** A relative path counts from the user's home folder, never from the project that DSH was started in.
 * @param {string} path */
function absolute(path) {
  return resolve(homedir(), path.replace(/^~(?=$|[/\\])/, "."));
}

/** @param {Config} config */
function checkConfig({ home, command, url, tokenFile, waitMs = WAIT_MS, ...unknown }) {
  if (Object.keys(unknown).length) throw new Error(`solopup: unknown setting ${Object.keys(unknown).join(", ")}`);
  if (command !== undefined && !(Array.isArray(command) && command.length)) {
    throw new Error("solopup: command must be a list: the program, then its arguments");
  }
  if (!(Number.isInteger(waitMs) && waitMs >= 0)) throw new Error("solopup: waitMs must be a whole number");
  if ((url === undefined) !== (tokenFile === undefined)) throw new Error("solopup: url and tokenFile go together");
  if (url !== undefined && home !== undefined) throw new Error("solopup: set either home or url, not both");
}
