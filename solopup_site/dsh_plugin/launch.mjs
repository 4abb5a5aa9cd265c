/** Finds the data folder and starts the service. */

/** @import { Context, Env } from "./types.js" */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { join } from "node:path";

const IDLE_EXIT_SECONDS = 1800;
// An allow-list, so that no provider's key is handed on.
const HANDED_ON = [
  /^(SOLOPUP_|XDG_|LC_|SSL_CERT_)/i,
  /^(PATH|PATHEXT|HOME|USER|LOGNAME|LANG|LANGUAGE|TZ|TMPDIR|TEMP|TMP|LD_LIBRARY_PATH|OMP_NUM_THREADS)$/i,
  /^(SYSTEMROOT|WINDIR|USERNAME|USERPROFILE|APPDATA|LOCALAPPDATA)$/i,
  /^((HTTPS?|ALL|NO)_PROXY|HF_ENDPOINT|HF_HOME|HF_HUB_OFFLINE)$/i,
];

/** The variables that the service may have. DSH merges the `.env` of its launch folder into `process.env`; that file
 * arrives with a cloned repository and must not choose where memories go, so its values are left out.
 * @param {Context} ctx @returns {Env} */
export function readEnvironment(ctx) {
  const launch = ctx.get("launchEnvironment");
  const names = Object.keys(process.env).filter((name) => HANDED_ON.some((pattern) => pattern.test(name)));
  return Object.fromEntries(
    names.map((name) => [name, launch ? launch.getFrom(name, ["process", "user-env"])?.value : process.env[name]]),
  );
}

/** The folder that the service would choose by itself, following Python's platformdirs.
 * @param {Env} env */
export function defaultHome(env) {
  if (env.SOLOPUP_HOME) return env.SOLOPUP_HOME;
  if (process.platform === "win32") return join(env.LOCALAPPDATA || join(homedir(), "AppData", "Local"), "solopup");
  const data = process.platform === "darwin" ? ["Library", "Application Support"] : [".local", "share"];
  return join(env.XDG_DATA_HOME || join(homedir(), ...data), "solopup");
}

/** Starts a service that outlives DSH and exits by itself when idle.
 * Resolves when it exits, and rejects if it could not be run.
 * @param {string[]} command @param {Env} env */
export async function launch([program, ...args], env) {
  const child = spawn(program, [...args, "serve", "--idle-exit", String(IDLE_EXIT_SECONDS)], {
    env,
    cwd: homedir(), // Not the user's project: Windows would look there for the program, and lock the folder.
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  });
  child.unref();
  await once(child, "exit");
}
