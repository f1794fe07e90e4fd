// Gives each OpenCode session its opening context. `ctxdex init --remove` takes this file out.
import { execFile } from "node:child_process";

function openingContext(directory) {
  return new Promise((resolve) => {
    const options = { cwd: directory, timeout: 30_000, maxBuffer: 1 << 26 };
    const hook = execFile("ctxdex", ["start", "--hook", "opencode"], options, (error, reply) =>
      resolve(error ? "" : JSON.parse(reply).context),
    );
    hook.stdin.on("error", () => {}).end("{}");
  });
}

export const Ctxdex = async ({ directory }) => {
  // The text stays the same until a compaction, so that the model's prompt cache holds.
  const openings = new Map();
  return {
    event: async ({ event }) => {
      if (event.type === "session.compacted") openings.delete(event.properties.sessionID);
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!openings.has(sessionID)) openings.set(sessionID, openingContext(directory));
      const opening = await openings.get(sessionID);
      if (opening) output.system.push(opening);
    },
  };
};
