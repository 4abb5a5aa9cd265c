/** The model's memory tools and the user's /memory command. */

/** @import { Agent, Context, Session, ToolRun } from "./types.js" */
/** @import { Conversation } from "./conversation.mjs" */
/** @import { Relay } from "./relay.mjs" */
import { Refusal } from "./service.mjs";
import manifest from "./tools.json" with { type: "json" };
import { findObservations, readEvents } from "./transcript.mjs";
import { describe } from "./util.mjs";

const AFTER_TOOL_SECTIONS = 3_200;
const REQUEST_MS = 30_000;
const TOOL_MS = 240_000;
const MAX_CALLS = 4;
const LISTED_OBSERVATIONS = 8;
/** @type {Record<string, string>} */
const ON_OUTAGE = {
  memory_write: " Tell the user that this was not saved.",
  memory_forget: " Tell the user that this was not forgotten.",
};

/** @param {Context} ctx @param {(session: Session) => Conversation} conversationOf @param {Relay} relay */
export function registerTools(ctx, conversationOf, relay) {
  /** @param {string} name @param {any} args @param {ToolRun} run */
  async function execute(name, args, { agent: { session }, callId, signal }) {
    const conversation = conversationOf(session);
    // Some providers reuse call ids within a session, and the service never writes twice for one id.
    const body = { callId: `${session.seq}:${callId}`, arguments: args };
    const observations = await selectObservations(ctx, session, args);
    try {
      let result = await conversation.ask(`/tools/${name}`, { ...body, observations }, REQUEST_MS);
      for (let calls = 0; result.call && calls < MAX_CALLS; calls++) result = await relay.run(result.call, signal);
      if (name === "memory_forget") conversation.expectWithdrawals();
      const { call: _unanswered, ...shown } = result;
      return shown;
    } catch (error) {
      throw error instanceof Refusal ? error : new Error(describe(error) + (ON_OUTAGE[name] ?? ""));
    }
  }

  for (const tool of manifest.tools) {
    ctx.get("tools").register({
      ...tool,
      timeoutMs: TOOL_MS,
      execute: execute.bind(null, tool.name),
      output: {
        schema: { type: "object", additionalProperties: true },
        render: (/** @type {unknown} */ _args, /** @type {object} */ result) => [
          { type: "text", text: JSON.stringify(result) },
        ],
      },
    });
  }
  const section = { name: "solopup", order: AFTER_TOOL_SECTIONS, text: manifest.instructions, interpolate: false };
  ctx.get("systemPrompt").section(section);
}

/** Tool results leave DSH only when the model cites one or asks for the list.
 * @param {Context} ctx @param {Session} session @param {any} args Not validated yet: that is the service's job. */
async function selectObservations(ctx, session, args) {
  if (!args?.observation && !args?.includeObservations) return undefined;
  const all = findObservations(session, await readEvents(ctx, session));
  if (!args.observation) return all.slice(-LISTED_OBSERVATIONS);
  return all.filter(({ callId }) => callId === args.observation.callId).slice(-1);
}

/** @param {Context} ctx @param {(session: Session) => Conversation} conversationOf */
export function registerCommand(ctx, conversationOf) {
  ctx.get("commands").register({
    name: "memory",
    description: "Show what was just remembered, undo it, or turn memory off for this conversation",
    input: { hint: "[undo|off|on]" },
    async handler(/** @type {{agent: Agent, rawInput: string}} */ { agent, rawInput }) {
      const conversation = conversationOf(agent.session);
      try {
        const { text } = await conversation.ask("/command", { input: rawInput.trim() });
        // Blank at once when no turn is running, or a /compact typed next would summarise what was undone.
        conversation.expectWithdrawals();
        await conversation.sync();
        if (agent.status === "idle") await conversation.applyWithdrawals();
        return { kind: "success", text };
      } catch (error) {
        return { kind: "error", text: describe(error) };
      }
    },
  });
}
