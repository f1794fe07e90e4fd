// Adds what applies to a prompt or a file to an OpenCode session. `ctxdex init --remove` takes this
// file out.
import { execFile } from "node:child_process";

// Resolves to the context to add, or to nothing. It never rejects, so that no turn fails.
function suggest(cwd, event) {
  return new Promise((resolve) => {
    const options = { cwd, timeout: 10_000 };
    const hook = execFile("ctxdex", ["suggest", "--hook", "opencode"], options, (error, reply) =>
      resolve(error ? "{}" : reply),
    );
    hook.stdin.on("error", () => {}).end(JSON.stringify({ cwd, ...event }));
  })
    .then((reply) => JSON.parse(reply).context)
    .catch(() => undefined);
}

export const CtxdexSuggest = async ({ directory }) => ({
  "chat.message": async ({ sessionID }, { parts }) => {
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
    if (typed.length === 0) return;
    const prompt = typed.map((part) => part.text).join("\n");
    const text = await suggest(directory, { session_id: sessionID, prompt });
    if (text) parts.push({ ...typed[0], id: `${typed[0].id}c`, text, synthetic: true });
  },
  "tool.execute.after": async ({ sessionID, tool, args }, result) => {
    const call = { tool_name: tool, tool_input: args, tool_response: result?.output ?? result?.content };
    const text = await suggest(directory, { session_id: sessionID, ...call });
    if (text && typeof result?.output === "string") result.output += `\n\n${text}`;
  },
  "experimental.session.compacting": async ({ sessionID }) => {
    await suggest(directory, { session_id: sessionID, hook_event_name: "PreCompact" });
  },
});
