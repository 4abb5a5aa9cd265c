// The parts of DSH and of the service's API that the plugin relies on.

export type Env = Record<string, string | undefined>;
export type Config = { home?: string; command?: string[]; url?: string; tokenFile?: string; waitMs?: number };
export type Route = { provider: string; model: string };

// DSH

export type Block = { type: string; text?: string };
export type Message = {
  id: string;
  role: string;
  content: Block[];
  /** `briefingId` and `missedFrom` are ours. DSH keeps them in its log, so they outlive a restart. */
  source: { kind: string; clientTimeZone?: string; briefingId?: string; missedFrom?: string };
};
export type SessionEvent = { type: string; seq: number; time: number; surfaceOp?: unknown; data: any };
export type Session = {
  id: string;
  seq: number;
  header: { cwd: string; origin?: string };
  inheritedEventCount: number;
  surface: { nodes: number[] };
  deriveMessages(): Message[];
  requestHeader(): { config: Route } | undefined;
  append(type: string, data: Message, options: object): void;
};
export type Agent = { session: Session; status: string };
export type Step = { agent: Agent; messages: Message[] };
export type Decision = { kind: "reject" } | { kind: "enter"; messages: Message[] };
export type ToolRun = { agent: Agent; callId: string; signal: AbortSignal };
export type Context = {
  get(service: string): any;
  on(event: string, listener: (...args: any[]) => unknown): void;
  inject(services: string[], setUp: (ctx: Context) => void): void;
  effect(setUp: () => () => Promise<void>): void;
};

// The service

export type Said = { id: string; text: string; at: string; assistantBefore?: string };
export type Heard = { cwd: string; message: Said };
export type Observation = { callId: string; toolName: string; text: string; outcome: string; at: string };
export type ModelCall = Route & { id: string | number; system: string; prompt: string; maxTokens: number };
export type Answer = { text: string; error?: string; truncated?: boolean; inputTokens?: number; outputTokens?: number };
export type Repository = { root: string; remote: string };
