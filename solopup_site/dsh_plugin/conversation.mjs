/** Keeps one DSH session and the service in step: messages go out in order, briefings come back. */

/** @import { Context, Heard, Message, Repository, Session } from "./types.js" */
/** @import { Service } from "./service.mjs" */
import { findRepository } from "./repository.mjs";
import { Refusal } from "./service.mjs";
import { blankBriefings, briefingIds, findMissed, isTyped, ourMessage, readEvents, toSaid } from "./transcript.mjs";
import { warn, within } from "./util.mjs";

const FIRST_START_MS = 3_000;
const NOTICE = "SoloPup Memory has not answered, so saved memories may be missing here for now. Carry on without them.";

export class Conversation {
  /** @type {Heard[]} Messages that the service has not confirmed, oldest first. */
  #outbox = [];
  /** @type {Message[]} Briefings received but not yet added. One that comes too late joins the next step. */
  #arrived = [];
  /** @type {Set<string>} Briefings to take out of the model's view. */
  #withdrawn = new Set();
  /** @type {string[]} Briefings that the model could see at the last step. */
  #shown = [];
  /** @type {Map<string, Promise<Repository>>} */
  #repositories = new Map();
  /** @type {Promise<boolean> | undefined} */
  #syncing;
  /** @type {Error | undefined} Why the last exchange failed. */
  #outage;
  #turns = 0;
  #briefingDue = true;
  #answered = false;
  #caughtUp = false;
  #noticed = false;
  #lastRefused = false;

  /** @param {Context} ctx @param {Service} service @param {Session} session */
  constructor(ctx, service, session) {
    this.ctx = ctx;
    this.service = service;
    this.session = session;
    // A subagent's prompt has the kind `user` too, but a model wrote it.
    this.subagent = session.header.origin === "subagent";
  }

  /** Where the conversation really ran. DSH settles this with the first request; a guess could be another provider. */
  get route() {
    const config = this.session.requestHeader()?.config;
    return config && { provider: config.provider, model: config.model };
  }

  /** @returns {string} */
  get cwd() {
    return this.ctx.get("workingDirectory").get(this.session);
  }

  /** Reports the incoming messages and returns ours for this step, waiting only briefly.
   * @param {Message[]} incoming */
  async prepareStep(incoming) {
    await this.#catchUp();
    const history = this.session.deriveMessages();
    const typed = incoming.filter(isTyped);
    for (const [index, message] of (this.subagent ? [] : typed).entries()) {
      this.#outbox.push({ cwd: this.cwd, message: toSaid(message, Date.now(), index ? [] : history) });
    }
    this.#turns += typed.length;
    const visible = briefingIds(history);
    if (typed.length || this.#shown.some((id) => !visible.includes(id))) this.#briefingDue = true;

    // Tool steps do not wait again for a service that is already late.
    const late = !typed.length && (this.#syncing || this.#outage);
    const syncing = this.sync();
    const synced = await (late ? within(0, syncing) : this.#waitFor(syncing));

    await this.applyWithdrawals();
    const added = this.#arrived.splice(0);
    this.#shown = briefingIds([...this.session.deriveMessages(), ...added]);
    // One late reply in a conversation that has had its opening is not worth the model's attention.
    if (synced || this.#noticed || (this.#answered && !this.#outage)) return added;
    this.#noticed = true;
    // `missedFrom` lets a later process deliver these messages, should this one exit first.
    const missedFrom = this.#outbox[0]?.message.id ?? "";
    return [...added, ourMessage(NOTICE, { form: "notice", summary: "Memory has not answered", missedFrom })];
  }

  /** Sends whatever is due. Never rejects; resolves to whether the service has it all. */
  sync() {
    if (this.#outbox.length || this.#briefingDue) this.#syncing ??= this.#exchange();
    return this.#syncing ?? Promise.resolve(true);
  }

  /** Makes a request about this conversation, once the service has everything said in it.
   * @param {string} path @param {object} body @param {number} [timeout] */
  async ask(path, body, timeout) {
    await this.#catchUp();
    if (!(await this.sync())) throw this.#outage;
    return this.#post(path, this.cwd, body, timeout);
  }

  /** Says that a turn or the conversation has ended. Resolves to the seconds until model calls may be due, if any.
   * @param {"/turns/end" | "/flush"} path @returns {Promise<number | null>} */
  async report(path) {
    const turns = this.#turns;
    // If the next message has gone out meanwhile, the service would take this for the end of its turn.
    if (this.subagent || !(await this.sync()) || turns !== this.#turns) return null;
    const body = { session: this.session.id, model: this.route };
    const reply = await this.service.send(path, body).catch(() => null);
    return reply?.checkAgainIn ?? null;
  }

  /** Has the next exchange ask whether a briefing holds something that was just forgotten. */
  expectWithdrawals() {
    this.#briefingDue = true;
  }

  async applyWithdrawals() {
    if (!this.#withdrawn.size) return;
    const events = await readEvents(this.ctx, this.session);
    blankBriefings(this.session, events, this.#withdrawn);
    this.#withdrawn.clear();
  }

  async #catchUp() {
    if (this.#caughtUp || this.subagent) return;
    this.#caughtUp = true;
    this.#outbox.unshift(...findMissed(this.session, await readEvents(this.ctx, this.session)));
  }

  /** @param {Promise<boolean>} syncing */
  async #waitFor(syncing) {
    const synced = await within(this.service.waitMs, syncing);
    if (!this.service.takeStartGrace() || synced !== undefined) return synced;
    return within(Math.max(0, FIRST_START_MS - this.service.waitMs), syncing);
  }

  async #exchange() {
    try {
      while (this.#outbox.length || this.#briefingDue) await this.#sendNext();
      this.#outage = undefined;
      this.#noticed = false;
      return true;
    } catch (error) {
      this.#outage = /** @type {Error} */ (error);
      this.#briefingDue = true;
      return false;
    } finally {
      this.#syncing = undefined;
    }
  }

  /** Sends the oldest message. Only the newest asks for a briefing. */
  async #sendNext() {
    const [heard, later] = this.#outbox;
    // The reply to a message that the service never read is left out too: it may have said "don't remember this".
    if (heard && this.#lastRefused) heard.message.assistantBefore = undefined;
    try {
      if (later) await this.#post("/sources", heard.cwd, { messages: [heard.message] });
      else await this.#takeTurn(heard);
      if (heard) this.#lastRefused = false;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      warn(heard ? `A message was not kept. ${error.message}` : error);
      if (heard) this.#lastRefused = this.#briefingDue = true;
    }
    if (heard) this.#outbox.shift();
  }

  /** @param {Heard | undefined} heard */
  async #takeTurn(heard) {
    this.#briefingDue = false;
    const seen = briefingIds([...this.session.deriveMessages(), ...this.#arrived]);
    const visible = seen.filter((id) => !this.#withdrawn.has(id));
    const body = { message: heard?.message, visible, reportsEnd: true };
    const reply = await this.#post("/turns", heard?.cwd ?? this.cwd, body);
    this.#answered = true;
    for (const id of reply.blank) this.#withdrawn.add(id);
    this.#arrived = this.#arrived.filter(({ source }) => !reply.blank.includes(source.briefingId));
    if (reply.briefing) this.#arrived.push(ourMessage(reply.briefing, { briefingId: reply.briefingId }));
  }

  /** @param {string} path @param {string} cwd @param {object} body @param {number} [timeout] */
  async #post(path, cwd, body, timeout) {
    // A service on another machine cannot look at the folder itself.
    if (this.service.url && !this.#repositories.has(cwd)) this.#repositories.set(cwd, findRepository(cwd));
    const repository = await this.#repositories.get(cwd);
    const about = { session: this.session.id, cwd, repository, subagent: this.subagent, model: this.route };
    return this.service.request(path, { ...about, ...body }, timeout);
  }
}
