/** Describes a folder's project to a service on another machine. */

/** @import { Repository } from "./types.js" */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { promisify } from "node:util";

/** The nearest enclosing `.dsh-root` folder or git repository, by the rules the service applies to its own folders.
 * @param {string} cwd @returns {Promise<Repository>} */
export async function findRepository(cwd) {
  const start = await realpath(cwd).catch(() => cwd);
  const folders = enclosingFolders(start);
  const top = folders.findIndex((folder) => existsSync(join(folder, ".git")));
  const marked = folders.slice(0, top + 1 || undefined).find((folder) => existsSync(join(folder, ".dsh-root")));
  if (top < 0) return { root: marked ?? start, remote: "" };
  const tree = folders[top];
  const [common, origin] = await Promise.all([
    git(tree, "rev-parse", "--git-common-dir"),
    git(tree, "config", "--local", "--get", "remote.origin.url"),
  ]);
  const main = basename(common) === ".git" ? dirname(resolve(tree, common)) : tree;
  const remote = origin.replace(/\/\/[^/]*@/, "//").replace(/(\.git)?\/?$/, "");
  // A marked subfolder is a project of its own, the same in each worktree.
  const part = relative(tree, marked ?? tree).replaceAll(sep, "/");
  return { root: join(main, part), remote: remote && part ? `${remote}#${part}` : remote };
}

/** Stops below the home folder, so that a dotfiles repository does not join every plain folder beneath it.
 * @param {string} folder @returns {string[]} */
function enclosingFolders(folder) {
  const parent = dirname(folder);
  return parent === folder || parent === homedir() ? [folder] : [folder, ...enclosingFolders(parent)];
}

/** Git's output, or nothing when git is missing or has no answer.
 * @param {string} folder @param {string[]} args */
async function git(folder, ...args) {
  const options = { cwd: homedir(), timeout: 5_000, windowsHide: true };
  const result = await promisify(execFile)("git", ["-C", folder, ...args], options).catch(() => null);
  return result?.stdout.trim() ?? "";
}
