// One conversation of a TypeScript SDK's client with the server. server_typescript.py runs it.
import assert from "node:assert";
import { pathToFileURL } from "node:url";

const [sdk, mode, command, cwd, root, title] = process.argv.slice(2);
const about = { name: "benchmark", version: "1" };
const capabilities = { roots: { listChanged: true } };
const roots = async () => ({ roots: [{ uri: pathToFileURL(root).href }] });

let client, Transport;
if (sdk === "sdk") {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { ListRootsRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
  Transport = (await import("@modelcontextprotocol/sdk/client/stdio.js")).StdioClientTransport;
  client = new Client(about, { capabilities });
  client.setRequestHandler(ListRootsRequestSchema, roots);
} else {
  const { Client } = await import("@modelcontextprotocol/client");
  Transport = (await import("@modelcontextprotocol/client/stdio")).StdioClientTransport;
  const versionNegotiation = { mode: ["legacy", "auto"].includes(mode) ? mode : { pin: mode } };
  client = new Client(about, { capabilities, versionNegotiation });
  client.setRequestHandler("roots/list", roots);
}

const transport = new Transport({ command, cwd, env: { ...process.env, MEMORY_DIR: "./.memories" } });
let version;
transport.setProtocolVersion = (agreed) => (version = agreed);
await client.connect(transport);

async function call(name, given) {
  const result = await client.callTool({ name, arguments: given });
  assert(!result.isError, JSON.stringify(result));
  return result.content[0].text;
}

assert.equal((await client.listTools()).tools.length, 8);
await call("memory_add", { type: "pref", title, tags: "topic:api", body: "Why.", when: "Always" });
assert((await call("memory_recall", { query: title })).includes(title));
assert((await client.callTool({ name: "memory_get", arguments: { id: "NONE" } })).isError);
const { resources } = await client.listResources();
assert((await client.readResource({ uri: resources[0].uri })).contents[0].text.includes(title));
for (const { name } of (await client.listPrompts()).prompts) {
  assert((await client.getPrompt({ name })).messages[0].content.text);
}
console.log(client.getNegotiatedProtocolVersion?.() ?? version);
await client.close();
