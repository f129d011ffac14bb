// ai-memory-protocol: memory setup rewrites this file.
// It passes OpenCode's events to `memory hook`, and adds the replies to the conversation.
import { execFile } from "node:child_process"
import { dirname } from "node:path"

export const MemoryPlugin = async ({ directory }) => {
  const briefings = new Map()

  // Any failure, a missing program included, gives an empty text.
  const ask = (event, sessionID, details = {}) =>
    new Promise((resolve) => {
      // Windows looks for a program in this folder first, so it must not be the project.
      const options = { cwd: dirname(process.execPath), timeout: 30_000, windowsHide: true }
      const child = execFile("memory", ["hook", "opencode", event], options, (_, output) =>
        resolve(output),
      )
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ session_id: sessionID, cwd: directory, ...details }))
    })
      .then((output) => JSON.parse(output).text)
      .catch(() => "")

  // The system prompt is made anew for each request, so the briefing outlasts compaction.
  const briefing = (sessionID, source = "startup") => {
    if (!briefings.has(sessionID)) briefings.set(sessionID, ask("start", sessionID, { source }))
    return briefings.get(sessionID)
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await briefing(sessionID))
      if (text) system.push(text)
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      await briefing(sessionID)
      const part = parts.find((part) => part.type === "text" && !part.synthetic)
      const text = part && (await ask("prompt", sessionID, { prompt: part.text }))
      if (text) parts.push({ ...part, id: `${part.id}m`, text, synthetic: true })
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (tool !== "bash") return
      const reason = await ask("before", sessionID, { tool_name: tool, tool_input: args })
      if (reason) throw new Error(reason)
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string") return
      const text = await ask("tool", sessionID, { tool_name: tool, tool_input: args })
      if (text) result.output += `\n\n${text}`
    },
    event: async ({ event }) => {
      if (event.type !== "session.compacted") return
      briefings.delete(event.properties.sessionID)
      await briefing(event.properties.sessionID, "compact")
    },
  }
}
