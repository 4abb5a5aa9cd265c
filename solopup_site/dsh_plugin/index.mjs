/** Wires DSH's hooks to the SoloPup service. Every decision about memory is the service's. */

/** @import { Agent, Config, Context, Decision, Session, SessionEvent, Step } from "./types.js" */
import { Conversation } from "./conversation.mjs";
import { readEnvironment } from "./launch.mjs";
import { Relay } from "./relay.mjs";
import { Service } from "./service.mjs";
import { registerCommand, registerTools } from "./tools.mjs";
import { warn, within } from "./util.mjs";

export const name = "solopup";
export const inject = ["tools", "systemPrompt", "llm", "sessionQuery", "workingDirectory"];

const HEADLESS_EXIT_MS = 20_000;
const HEADLESS_START_MS = 5_000;
const SHUTDOWN_MS = 1_000;

/** @param {Context} ctx @param {Config} [config] */
export function apply(ctx, config) {
  const service = new Service(config ?? {}, readEnvironment(ctx));
  const relay = new Relay(ctx, service);
  /** @type {Map<Session, Conversation>} */
  const open = new Map();

  /** @param {Session} session */
  function conversationOf(session) {
    const conversation = open.get(session) ?? new Conversation(ctx, service, session);
    open.set(session, conversation);
    return conversation;
  }

  /** @param {Session} session */
  async function close(session) {
    const conversation = open.get(session);
    open.delete(session);
    if (conversation) relay.schedule(conversation.route, await conversation.report("/flush"));
  }

  registerTools(ctx, conversationOf, relay);
  ctx.inject(["commands"], (child) => registerCommand(child, conversationOf));

  ctx.on("agent/pre-step", async (/** @type {Step} */ step, /** @type {() => Promise<Decision>} */ next) => {
    const decision = await next(); // Compaction, if due, has happened by now.
    if (decision.kind !== "enter" || (step.messages.length && !decision.messages.length)) return decision;
    try {
      const added = await conversationOf(step.agent.session).prepareStep(step.messages);
      return { ...decision, messages: [...decision.messages, ...added] };
    } catch (error) {
      warn(error); // A throw from this hook would fail the user's turn.
      return decision;
    }
  });

  ctx.on("session/event", async (/** @type {Session} */ session, /** @type {SessionEvent} */ event) => {
    const conversation = open.get(session);
    if (conversation && event.type === "turn/end") {
      relay.schedule(conversation.route, await conversation.report("/turns/end"));
    }
  });

  ctx.on("agent/disposed", (/** @type {{agent: Agent}} */ { agent }) => close(agent.session));

  // A headless run exits after its one task. This is the last hook in which its model can still be called.
  ctx.on("session/flush", async (/** @type {Session} */ session) => {
    const conversation = open.get(session);
    if (!conversation || conversation.subagent || !ctx.get("headlessStartup")) return;
    if (ctx.get("agents").get(session.id)?.status !== "idle") return; // It also runs before every step.
    if (!(await within(service.booting ? HEADLESS_START_MS : SHUTDOWN_MS, conversation.sync()))) return;
    const { route } = conversation;
    const finishing = conversation.report("/flush").then(() => route && relay.drain(route));
    await within(HEADLESS_EXIT_MS, finishing);
  });

  ctx.effect(() => async () => {
    relay.stop();
    await within(SHUTDOWN_MS, Promise.all([...open.keys()].map(close)));
    service.stop();
  });

  service.warmUp();
}
