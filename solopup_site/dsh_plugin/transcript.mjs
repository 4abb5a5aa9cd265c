/** Reads DSH's record of a session, and makes the messages that the plugin adds to it. */

/** @import { Context, Heard, Message, Observation, Said, Session, SessionEvent } from "./types.js" */
import { randomUUID } from "node:crypto";

const OUR_KIND = "solopup-memory";
// More than the service keeps: a cut could part a secret from the words by which the service knows to mask it.
const ASSISTANT_TAIL = 8_000;
const OBSERVATION_BYTES = 16 * 1024;
// DSH writes this sentence itself, under the user's name, when /goal is given attachments.
const CANNED = "Reference attachments for the goal objective.";

/** @param {Message} message */
function textOf(message) {
  return message.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/** The role `user` proves nothing: summaries and other plugins' text have it too.
 * @param {Message} message */
export function isTyped(message) {
  return message.source.kind === "user" && !["", CANNED].includes(textOf(message).trim());
}

/** @param {Message} message @param {number} time @param {Message[]} earlier @returns {Said} */
export function toSaid(message, time, earlier) {
  const before = earlier.findLast((other) => isTyped(other) || (other.role === "assistant" && textOf(other)));
  const reply = before?.role === "assistant" ? textOf(before) : undefined;
  return {
    id: message.id,
    text: textOf(message).toWellFormed(),
    at: localTime(time, message.source.clientTimeZone),
    assistantBefore: reply?.slice(-ASSISTANT_TAIL).toWellFormed(),
  };
}

/** ISO 8601 with the speaker's offset, which decides what "tomorrow" means.
 * @param {number} time @param {string} [timeZone] The browser's zone; this machine's by default. */
function localTime(time, timeZone) {
  const named = new Date(time).toLocaleString("en-US", { timeZone, timeZoneName: "longOffset" });
  const offset = named.split("GMT")[1] || "+00:00";
  const shift = time - Date.parse(new Date(time).toISOString().replace("Z", offset));
  return new Date(time + shift).toISOString().replace("Z", offset);
}

/** @param {string} text @param {object} source @returns {Message} */
export function ourMessage(text, source) {
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source: { kind: OUR_KIND, ...source } };
}

/** @param {Message[]} messages */
export function briefingIds(messages) {
  return messages.flatMap(({ source }) => (source.kind === OUR_KIND && source.briefingId ? [source.briefingId] : []));
}

/** @param {Context} ctx @param {Session} session @returns {Promise<SessionEvent[]>} */
export async function readEvents(ctx, session) {
  const view = await ctx.get("sessionQuery").observeSession(session.id, { projectionMode: "none" });
  try {
    return view.events;
  } finally {
    view[Symbol.dispose]();
  }
}

/** Takes briefings out of the model's view. DSH's log on disk keeps their text.
 * @param {Session} session @param {SessionEvent[]} events @param {Set<string>} ids */
export function blankBriefings(session, events, ids) {
  for (const seq of [...session.surface.nodes]) {
    if (events[seq]?.type !== "user/message" || !ids.has(briefingIds([events[seq].data])[0])) continue;
    session.append("user/message", ourMessage("[A memory briefing was withdrawn here.]", {}), {
      surfaceOp: { op: "replace", startSeq: seq, endSeq: seq },
      sourceEventSeqs: [seq],
    });
  }
}

/** What the user typed during an outage that was not known to be over when DSH last exited.
 * @param {Session} session @param {SessionEvent[]} events @returns {Heard[]} */
export function findMissed(session, events) {
  const own = events.slice(session.inheritedEventCount);
  const last = own.findLast(({ type, data }) => type === "user/message" && data.source.kind === OUR_KIND);
  const first = last?.data.source.missedFrom;
  if (!first) return [];
  /** @type {Heard[]} */
  const missed = [];
  /** @type {Message[]} */
  const earlier = [];
  let cwd = session.header.cwd;
  for (const { type, data, time } of events) {
    if (type === "working-directory/change") cwd = data.cwd;
    if (type === "assistant/message") earlier.push(data.message);
    if (type !== "user/message" || !isTyped(data)) continue;
    if (missed.length || data.id === first) missed.push({ cwd, message: toSaid(data, time, earlier) });
    earlier.push(data);
  }
  return missed;
}

/** This session's plain-text tool results that the model has been sent, oldest first.
 * @param {Session} session @param {SessionEvent[]} events @returns {Observation[]} */
export function findObservations(session, events) {
  const lastReply = events.findLastIndex((event) => event.type === "assistant/message");
  const toolNames = new Map();
  const found = [];
  for (const { type, data, time, surfaceOp } of events.slice(session.inheritedEventCount, lastReply)) {
    if (type === "tool/call") toolNames.set(data.callId, data.name);
    if (type !== "tool/result" || surfaceOp !== "append") continue; // A replacement is a pruned copy.
    const { toolCallId: callId, isError } = data.message;
    const toolName = toolNames.get(callId);
    const text = textOf(data.message).toWellFormed();
    if (!toolName || toolName.startsWith("memory_") || !text || Buffer.byteLength(text) > OBSERVATION_BYTES) continue;
    found.push({ callId, toolName, text, outcome: isError ? "error" : "succeeded", at: localTime(time) });
  }
  return found;
}
