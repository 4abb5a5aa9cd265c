/** Runs the service's model calls on the host's own model, so that no second key is needed. */

/** @import { Answer, Context, ModelCall, Route } from "./types.js" */
/** @import { Service } from "./service.mjs" */
import { describe } from "./util.mjs";

const CALL_MS = 60_000;

export class Relay {
  /** @type {Map<string, {at: number, timer: NodeJS.Timeout}>} The next look for work, by provider. */
  #checks = new Map();
  /** @type {Promise<number | null>} Background calls run one at a time. */
  #draining = Promise.resolve(null);
  #stopped = new AbortController();

  /** @param {Context} ctx @param {Service} service */
  constructor(ctx, service) {
    this.llm = ctx.get("llm");
    this.service = service;
  }

  /** Looks for work when the service says that some may be due, and otherwise never.
   * @param {Route | undefined} route @param {number | null} seconds */
  schedule(route, seconds) {
    if (!route || seconds === null || this.#stopped.signal.aborted) return;
    const at = Date.now() + seconds * 1000;
    const planned = this.#checks.get(route.provider);
    if (planned && planned.at <= at) return;
    clearTimeout(planned?.timer);
    const check = async () => {
      this.#checks.delete(route.provider);
      this.schedule(route, await this.drain(route));
    };
    this.#checks.set(route.provider, { at, timer: setTimeout(check, seconds * 1000).unref() });
  }

  stop() {
    this.#stopped.abort();
    for (const { timer } of this.#checks.values()) clearTimeout(timer);
  }

  /** Runs one call and posts its answer. Resolves to the result of the tool that was waiting for it, if any.
   * @param {ModelCall} call @param {AbortSignal} [cancelled] */
  async run(call, cancelled = this.#stopped.signal) {
    const signal = AbortSignal.any([cancelled, AbortSignal.timeout(CALL_MS)]);
    const answer = await this.#complete(call, signal).catch((error) => ({ text: "", error: describe(error) }));
    return (await this.service.request(`/calls/${call.id}/answer`, answer)).result;
  }

  /** Runs the background calls that are waiting. Resolves to the seconds until more may be due, if any.
   * @param {Route} route */
  drain({ provider }) {
    const drain = async () => {
      while (!this.#stopped.signal.aborted) {
        const { calls, checkAgainIn } = await this.service.send("/calls/lease", { provider });
        if (!calls.length) return checkAgainIn === null ? null : Math.max(checkAgainIn, 1);
        await Promise.all(calls.map((/** @type {ModelCall} */ call) => this.run(call)));
      }
      return null;
    };
    // After a failure nothing is lost: the service hands unanswered calls to its local judge.
    this.#draining = this.#draining.then(drain).catch(() => null);
    return this.#draining;
  }

  /** @param {ModelCall} call @param {AbortSignal} signal */
  async #complete({ provider, model, system, prompt, maxTokens }, signal) {
    // Reasoning can use up the whole budget, but DSH refuses `off` for a model that does not list it.
    const { reasoning } = await this.llm.resolveModelInfo(provider, model, signal);
    const off = reasoning?.efforts.some((/** @type {{id: string}} */ effort) => effort.id === "off");
    const messages = [{ role: "user", content: [{ type: "text", text: prompt }] }];
    // No session id: DSH would attach that session's log to the request.
    const request = { provider, model, system, messages, maxTokens, signal, ...(off && { reasoningEffort: "off" }) };
    /** @type {Answer} */
    const answer = { text: "" };
    for await (const { type, block, usage, reason } of this.llm.stream(request)) {
      if (type === "block-end" && block.type === "text") answer.text += block.text;
      if (type === "usage") {
        answer.inputTokens = usage.inputTokens + (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0);
        answer.outputTokens = usage.outputTokens;
      }
      if (type === "finish") {
        answer.truncated = reason.kind === "max-tokens";
        answer.error = reason.failure?.code; // Not the message: a provider may echo the key in it.
      }
    }
    return answer;
  }
}
